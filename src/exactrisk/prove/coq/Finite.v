(** * Finite sums meet every hypothesis, so that none is vacuous *)

From ExactRisk Require Import Space Stopping Paths.
Require Import List Reals Lra.

Section Finite.
Variables (A : Type) (points : list A).

Definition total (f : A -> R) := fold_right (fun x sum => f x + sum) 0 points.

Lemma total_nonneg f : (forall x, 0 <= f x) -> 0 <= total f.
Proof. intro H; unfold total; induction points as [|x]; simpl; [|specialize (H x)]; lra. Qed.

Definition finite_sums : space.
Proof.
  refine {| point := A; integrable _ := True; integral := total |}; auto using total_nonneg;
    intros; unfold total; induction points as [|x rest IH]; simpl; rewrite ?IH; ring.
Defined.

Local Existing Instance finite_sums.

Theorem finite_laws (f : A -> R) : (forall x, 0 <= f x) -> total f = 1 -> is_law f.
Proof. now repeat split. Qed.

Theorem finite_sets (S : A -> bool) : is_set S.
Proof. easy. Qed.

Theorem finite_tests (t : A -> R) : (forall x, 0 <= t x <= 1) -> is_test t.
Proof. now split. Qed.

Theorem finite_null_sets : has_null_sets.
Proof.
  intros f g _ _ Hf; simpl; unfold total.
  enough (forall l, let sum h := fold_right (fun x sum => h x + sum) 0 l in
    0 <= sum f /\ (sum f = 0 -> sum (fun x => when (Rltb 0 (f x)) (g x)) = 0)) as H by apply H.
  induction l as [|x l IH]; simpl in *; [lra|].
  specialize (Hf x); destruct (Rltb_spec 0 (f x)); simpl; lra.
Qed.

Lemma finite_iterable stops n payoff seen : iterable stops n payoff seen.
Proof. revert seen; induction n; intro seen; simpl; [|destruct (stops seen)]; auto. Qed.

Theorem finite_runs T f : is_law f -> runs_under T f.
Proof. split; auto using finite_iterable. Qed.

Lemma finite_errors T n test : (forall s, 0 <= test s <= 1) -> has_errors T n test.
Proof. split; auto using finite_iterable. Qed.

(** Of a final test, nothing is asked but that no test has a smaller risk. *)
Theorem finite_minimax T n test : (forall s, 0 <= test s <= 1) ->
  (forall other, (forall s, 0 <= other s <= 1) -> risk T n test <= risk T n other) ->
  is_minimax T n test.
Proof.
  intros Htest Hleast; split; [|split]; [now apply finite_errors | apply finite_errors |].
  - intro s; unfold root_test, Rleb.
    generalize (sqrt_pos (likelihood (first T) s)).
    generalize (sqrt (likelihood (first T) s)), (2 * sqrt (likelihood (second T) s)); intros a b Ha.
    destruct (Rltb_spec a b); simpl; [|lra].
    assert (a = a / b * b) by (field; lra); nra.
  - intros other H; apply Hleast, H.
Qed.

Theorem finite_rules T : is_law (first T) -> is_law (second T) ->
  final T = Ratio \/ final T = NoDecision -> is_rule T.
Proof. intros H1 H2 [E|E]; unfold is_rule; rewrite E; auto using finite_runs. Qed.

(** Between a law and itself, a fair coin is minimax. *)
Example coin_is_minimax T n : is_law (first T) -> second T = first T -> is_minimax T n (fun _ => / 2).
Proof.
  intros Hlaw E; pose proof (expects_law never n _ nil Hlaw) as Hone.
  pose proof (fun h => expects_itself (finite_iterable never n h nil)) as P.
  apply finite_minimax; [intro; lra | intros other _]; unfold risk, error1, error2; rewrite E.
  apply (Rle_trans _ (/ 2 * 1)).
  - apply Rmax_lub; apply (expects_le (P _) (expects_scale (/ 2) Hone)); intros; lra.
  - set (e1 := expect _ _ _ _); set (e2 := expect _ _ _ _).
    enough (1 <= e1 + e2) by (generalize (Rmax_l e1 e2) (Rmax_r e1 e2); lra).
    apply (expects_le Hone (expects_plus (P _) (P _))); intros; lra.
Qed.

End Finite.
