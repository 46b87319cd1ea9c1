(** * Finite sums meet every hypothesis, so that none is vacuous *)

From ExactRisk Require Import Space.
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

End Finite.
