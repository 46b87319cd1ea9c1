(** * Integrals over the cells of a partition

    A cell is a set A with a weight t, which is a product of tests. *)

From ExactRisk Require Import Algebra Space.
Require Import Bool Reals Lra.

Section Cells.
Context {X : space}.
Implicit Types (A B P : point -> bool) (t f g h : point -> R).

Definition everywhere (_ : point) := true.
Definition unweighted (_ : point) := 1.

Lemma everywhere_is_set : is_set everywhere.
Proof. now intros f H. Qed.

Lemma unweighted_is_test : is_test unweighted.
Proof. split; unfold unweighted; [apply integrable_scale | intro; lra]. Qed.

Lemma complement_is_test t : is_test t -> is_test (fun x => 1 - t x).
Proof.
  intros [Ht Hrange]; split; [intros f Hf | intro x; specialize (Hrange x); lra].
  apply (integrable_ext _ _ (integrable_plus _ _ Hf (integrable_scale (-1) _ (Ht f Hf)))).
  intro; ring.
Qed.

Lemma product_is_test t s : is_test t -> is_test s -> is_test (fun x => t x * s x).
Proof.
  intros [Ht Rt] [Hs Rs]; split; [intros f Hf | intro x; generalize (Rt x) (Rs x); nra].
  apply (integrable_ext _ _ (Ht _ (Hs f Hf))); intro; ring.
Qed.

(** ** Cutting a set in two *)

Definition splits P A B :=
  is_set A /\ is_set B /\ forall x v, when (P x) v = when (A x) v + when (B x) v.

Lemma split_off P A B : is_set P -> is_set B ->
  (forall x v, when (P x) v = when (A x) v + when (B x) v) -> splits P A B.
Proof.
  intros HP HB E; repeat split; auto; intros f Hf.
  apply (integrable_ext _ _ (integrable_plus _ _ (HP f Hf) (integrable_scale (-1) _ (HB f Hf)))).
  intro x; rewrite E; ring.
Qed.

Lemma split_by_set P A : is_set P -> is_set A ->
  splits P (fun x => P x && A x) (fun x => P x && negb (A x)).
Proof.
  intros HP HA; apply split_off; [assumption | | intros x v; destruct (P x), (A x); simpl; ring].
  intros f Hf; pose proof (integrable_plus _ _ Hf (integrable_scale (-1) _ (HA f Hf))) as H.
  apply (integrable_ext _ _ (HP _ H)); intro x; destruct (P x), (A x); simpl; ring.
Qed.

Lemma split_by_order P f g h : is_set P -> integrable h ->
  (forall x, P x = true -> h x = f x - g x) ->
  splits P (fun x => P x && Rleb (g x) (f x)) (fun x => P x && Rltb (f x) (g x)).
Proof.
  intros HP Hh E; apply split_off; [assumption | intros k Hk | intros x v].
  - apply (integrable_ext _ _ (HP _ (integrable_where _ _ (integrable_scale (-1) _ Hh) Hk))).
    intro x; specialize (E x); destruct (P x); [rewrite E by easy | easy].
    destruct (Rltb_spec (f x) (g x)), (Rltb_spec 0 (-1 * (f x - g x))); simpl; lra.
  - unfold Rleb; destruct (P x), (Rltb (f x) (g x)); simpl; ring.
Qed.

(** ** Linearity *)

(** The integral of h over the cell exists, and it is v. *)
Definition over A t (v : R) h :=
  integrable (fun x => when (A x) (t x * h x)) /\ integral (fun x => when (A x) (t x * h x)) = v.

Lemma over_from A t v h g : integrable g -> integral g = v ->
  (forall x, g x = when (A x) (t x * h x)) -> over A t v h.
Proof. intros Hg <- E; split; [apply (integrable_ext g) | apply integral_ext]; auto. Qed.

Lemma over_mass A t v h : is_set A -> is_test t -> integrable h ->
  integral (fun x => when (A x) (t x * h x)) = v -> over A t v h.
Proof. intros HA [Ht _] Hh; split; auto. Qed.

Lemma over_zero A t : over A t 0 (fun _ => 0).
Proof.
  apply (over_from _ _ _ _ _ integrable_zero integral_zero); intro x; destruct (A x); simpl; ring.
Qed.

Lemma over_plus {A t u v f g} :
  over A t u f -> over A t v g -> over A t (u + v) (fun x => f x + g x).
Proof.
  intros [Hf <-] [Hg <-].
  apply (over_from _ _ _ _ _ (integrable_plus _ _ Hf Hg) (integral_plus _ _ Hf Hg)).
  intro x; destruct (A x); simpl; ring.
Qed.

Lemma over_scale c {A t v f} : over A t v f -> over A t (c * v) (fun x => c * f x).
Proof.
  intros [Hf <-]; apply (over_from _ _ _ _ _ (integrable_scale c _ Hf) (integral_scale c _ Hf)).
  intro x; destruct (A x); simpl; ring.
Qed.

Lemma over_weight {A t v f} : over A t v f -> over A unweighted v (fun x => t x * f x).
Proof.
  intros [Hf E]; apply (over_from _ _ _ _ _ Hf E).
  intro x; unfold unweighted; destruct (A x); simpl; ring.
Qed.

Lemma over_ext A t v f g : over A t v f -> (forall x, A x = true -> f x = g x) -> over A t v g.
Proof.
  intros [Hf E] H; apply (over_from _ _ _ _ _ Hf E).
  intro x; specialize (H x); destruct (A x); [now rewrite H | easy].
Qed.

Lemma over_join {P A B} t u v h :
  splits P A B -> over A t u h -> over B t v h -> over P t (u + v) h.
Proof.
  intros (_ & _ & E) [Hu <-] [Hv <-].
  apply (over_from _ _ _ _ _ (integrable_plus _ _ Hu Hv) (integral_plus _ _ Hu Hv)).
  intro x; now rewrite E.
Qed.

Lemma over_everywhere v h : over everywhere unweighted v h -> integral h = v.
Proof. intros [_ <-]; apply integral_ext; intro; unfold unweighted; simpl; ring. Qed.

(** ** Positivity *)

Section Positivity.
Context {A : point -> bool} {t : point -> R}.
Hypothesis weight : is_test t.

Lemma weighted_nonneg h :
  (forall x, A x = true -> 0 <= h x) -> forall x, 0 <= when (A x) (t x * h x).
Proof.
  intros H x; generalize (H x) (proj2 weight x); destruct (A x); simpl; [|lra].
  intro Hx; specialize (Hx eq_refl); nra.
Qed.

Lemma over_nonneg v h : over A t v h -> (forall x, A x = true -> 0 <= h x) -> 0 <= v.
Proof. intros [Hh <-] H; now apply integral_nonneg, weighted_nonneg. Qed.

Lemma over_strict v h : has_null_sets -> over A t v h -> (forall x, A x = true -> 0 < h x) ->
  0 < v \/ forall m f, over A t m f -> m = 0.
Proof.
  intros Hnull Hv H; assert (forall x, A x = true -> 0 <= h x) as Hweak by auto using Rlt_le.
  destruct (over_nonneg v h Hv Hweak) as [|E]; [now left | right].
  destruct Hv as [Hh <-]; intros m f [Hf <-].
  rewrite <- (Hnull _ _ Hh Hf (weighted_nonneg h Hweak) (eq_sym E)); apply integral_ext.
  intro x; generalize (H x) (proj2 weight x); destruct (A x); simpl; [|now destruct Rltb].
  intros Hx Ht; specialize (Hx eq_refl); destruct (Rltb_spec 0 (t x * h x)); simpl; [easy|].
  replace (t x) with 0 by nra; ring.
Qed.

Lemma over_square q v h : over A t v h -> (forall x, A x = true -> h x = q x * q x) -> 0 <= v.
Proof. intros Hv E; apply (over_nonneg v h Hv); intros x Hx; rewrite E by easy; apply square. Qed.

Lemma over_squares c d {u v f g} : over A t u f -> over A t v g -> 0 <= c -> 0 <= d ->
  (forall x, 0 <= f x) -> (forall x, 0 <= g x) ->
  (forall x, A x = true -> c * (f x * f x) <= d * (g x * g x)) -> c * (u * u) <= d * (v * v).
Proof.
  intros Hu Hv Hc Hd Hf Hg.
  destruct (root_spec c (Rle_ge _ _ Hc)) as [Ha <-], (root_spec d (Rle_ge _ _ Hd)) as [Hb <-].
  revert Ha Hb; generalize (sqrt c), (sqrt d); intros a b Ha Hb H.
  assert (0 <= a * u) by (apply product, (over_nonneg u f); auto).
  enough (0 <= b * v + - a * u) by nra.
  apply (over_nonneg _ _ (over_plus (over_scale b Hv) (over_scale (- a) Hu))); intros x Hx.
  generalize (H x Hx) (product Ha (Hf x)) (product Hb (Hg x)); nra.
Qed.

(** ** Two laws, with the masses a and b and the affinity r on a cell *)

Context {f g : point -> R} (law_f : is_law f) (law_g : is_law g).

Definition correlated a b r := 0 <= a /\ 0 <= b /\ r * r <= a * b.

Lemma roots_at x : exists p q,
  0 <= p /\ 0 <= q /\ sqrt (f x * g x) = p * q /\ f x = p * p /\ g x = q * q.
Proof.
  exists (sqrt (f x)), (sqrt (g x)).
  rewrite sqrt_mult, !sqrt_sqrt by (apply law_f || apply law_g); repeat split; apply sqrt_pos.
Qed.

Lemma cauchy_schwarz {a b r} :
  over A t a f -> over A t b g -> over A t r (fun x => sqrt (f x * g x)) -> correlated a b r.
Proof.
  intros Ha Hb Hr; assert (forall u v, 0 <= u * u * a + 2 * u * v * r + v * v * b) as H.
  { intros u v; apply (over_nonneg _ _ (over_plus (over_plus
      (over_scale (u * u) Ha) (over_scale (2 * u * v) Hr)) (over_scale (v * v) Hb))).
    intros x _; destruct (roots_at x) as (p & q & _ & _ & -> & -> & ->).
    generalize (square (u * p + v * q)); lra. }
  assert (0 <= a) as Hpos by (generalize (H 1 0); lra).
  repeat split; [assumption | generalize (H 0 1); lra |].
  destruct Hpos as [Hpos | <-]; [generalize (H r (- a)); nra|].
  assert (0 <= b) by (generalize (H 0 1); lra).
  generalize (H (b + 1) (- r)) (square r); nra.
Qed.

Lemma slope u v {a r h} : over A t a f -> over A t r h -> (forall x, h x = sqrt (f x * g x)) ->
  (forall x, A x = true -> 0 <= u * f x + v * g x) -> 0 <= u * (a * a) + v * (r * r).
Proof.
  intros Ha Hr E H; pose proof (proj1 (proj2 law_f)) as Hf; pose proof (proj1 (proj2 law_g)) as Hg.
  assert (forall x, 0 <= h x) as Hh by (intro x; rewrite E; apply sqrt_pos).
  assert (forall x, A x = true -> 0 <= u * (f x * f x) + v * (h x * h x)) as Hsquares.
  { intros x Hx; rewrite E, sqrt_sqrt by now apply product.
    generalize (product (Hf x) (H x Hx)); lra. }
  destruct (Rle_or_lt 0 u), (Rle_or_lt 0 v); [nra | ..].
  - enough (- v * (r * r) <= u * (a * a)) by lra.
    apply (over_squares _ _ Hr Ha); auto; try lra; intros x Hx; generalize (Hsquares x Hx); lra.
  - enough (- u * (a * a) <= v * (r * r)) by lra.
    apply (over_squares _ _ Ha Hr); auto; try lra; intros x Hx; generalize (Hsquares x Hx); lra.
  - enough (- u * (a * a) <= 0 * (r * r) /\ - v * (r * r) <= 0 * (a * a)) by lra.
    split; [apply (over_squares _ _ Ha Hr) | apply (over_squares _ _ Hr Ha)]; auto; try lra;
      intros x Hx; generalize (Hsquares x Hx) (square (f x)) (square (h x)); nra.
Qed.

End Positivity.

Lemma root_of_density {f} (law : is_law f) x : exists r, 0 <= r /\ f x = r * r.
Proof. exists (sqrt (f x)); split; [apply sqrt_pos | symmetry; apply sqrt_sqrt, law]. Qed.

End Cells.

Lemma crossed {a b r c d s} : correlated a b r -> correlated c d s ->
  2 * (r * s) <= a * d + b * c /\ 2 * (r * s) <= a * c + b * d.
Proof.
  intros (Ha & Hb & Hr) (Hc & Hd & Hs).
  assert (r * r * (s * s) <= a * b * (c * d)) by (apply Rmult_le_compat; auto using square).
  assert (forall p q, 0 <= p -> 0 <= q -> p * q = a * b * (c * d) -> 2 * (r * s) <= p + q) as Hmean.
  { intros p q Hp Hq E; apply Rsqr_incr_0_var; [unfold Rsqr; generalize (square (p - q))|]; lra. }
  split; apply Hmean; auto using product; ring.
Qed.

(** ** Reasoning at a point *)

Lemma plain_root y z : 0 <= y -> z = y * y -> y = sqrt z.
Proof. intros H ->; now rewrite sqrt_square. Qed.

Lemma scaled_root c y z : 0 <= y -> z = c * (y * y) -> sqrt c * y = sqrt z.
Proof.
  intros H ->; rewrite (Rmult_comm c), sqrt_mult_alt, sqrt_square by auto using square; ring.
Qed.

Lemma Rltb_true a b : a < b -> Rltb a b = true.
Proof. destruct (Rltb_spec a b); [easy | lra]. Qed.

Lemma Rltb_false a b : b <= a -> Rltb a b = false.
Proof. destruct (Rltb_spec a b); [lra | easy]. Qed.

Lemma both_hold a b (G : Prop) : (a = true -> b = true -> G) -> a && b = true -> G.
Proof. destruct a, b; auto. Qed.

Lemma Rltb_holds a b (G : Prop) : (a < b -> G) -> Rltb a b = true -> G.
Proof. destruct (Rltb_spec a b); [auto | easy]. Qed.

Lemma Rleb_holds a b (G : Prop) : (a <= b -> G) -> Rleb a b = true -> G.
Proof. unfold Rleb; destruct (Rltb_spec b a); [easy | auto]. Qed.

Ltac is_integrable := repeat lazymatch goal with
  | |- integrable (fun _ => _ + _) => apply integrable_plus
  | |- integrable (fun _ => _ * _) => apply integrable_scale
  | |- integrable (fun _ => sqrt _) => apply integrable_root
  | |- _ => match goal with law : is_law _ |- _ => exact (proj1 law) end
  end.

Ltac is_weight := repeat lazymatch goal with
  | |- is_test unweighted => exact unweighted_is_test
  | |- is_test (fun _ => _ * _) => apply product_is_test
  | |- is_test (fun _ => 1 - _) => apply complement_is_test
  | |- _ => match goal with test : is_test _ |- _ => exact test end
  end.

(** u is by definition the integral over a cell whose set is proved to be one by H. *)
Ltac is_mass u H :=
  refine (over_mass _ _ _ _ H _ _ _); [is_weight | is_integrable |];
  unfold u; refine (integral_ext _ _ _); intro; unfold unweighted;
  lazymatch goal with
  | |- when _ (1 * ?h) = when ?inside _ => exact (f_equal (when inside) (Rmult_1_l h))
  | |- when _ (1 * ?h) = _ => exact (Rmult_1_l h)
  | |- when _ ?h = ?h => reflexivity
  | |- when _ ?h = when _ ?h => reflexivity
  end.

(** Find the integrand of a linear combination of masses. *)
Ltac linear := lazymatch goal with
  | |- over _ _ (_ + _) _ => eapply over_plus; linear
  | |- over _ _ (_ * _) _ => eapply over_scale; linear
  | |- over ?A ?t 0 _ => exact (over_zero A t)
  | |- over ?A ?t ?u _ => lazymatch goal with
    | mass : over A t u _ |- _ => exact mass
    | mass : over A _ u _ |- _ => exact (over_weight mass)
    end
  end.

(** Leave one goal for each cell: that the integrand is there what the masses say. *)
Ltac by_cells :=
  apply over_everywhere;
  repeat lazymatch goal with |- over ?P ?t (?u + ?v) ?h =>
    lazymatch goal with cut : splits P _ _ |- _ => refine (over_join t u v h cut _ _) end
  end;
  (eapply over_ext; [linear|]).

Ltac at_point x := lazymatch goal with
  | |- forall y, ?A y = true -> _ => intro x; try (is_var A; unfold A); unfold everywhere; cbv beta
  end.

Ltac with_root law x r :=
  let E := fresh in destruct (root_of_density law x) as (r & ? & E); rewrite ?E; clear E.

Ltac is_root lemma := apply lemma; [repeat apply Rmult_le_pos; assumption | arithmetic].

(** Turn the sides of a cell into hypotheses. *)
Ltac inside := repeat lazymatch goal with
  | |- ?a && ?b = true -> ?G => refine (both_hold a b G _)
  | |- Rltb ?a ?b = true -> ?G => refine (Rltb_holds a b G _); intro
  | |- Rleb ?a ?b = true -> ?G => refine (Rleb_holds a b G _); intro
  | |- true = true -> _ => intros _
  | |- negb ?member = true -> _ => destruct member; [discriminate | intros _]
  | |- ?member = true -> _ => destruct member; [intros _ | discriminate]
  end.

Ltac innermost a b := lazymatch constr:((a, b)) with
  | context [Rmin] => fail | context [Rmax] => fail | context [Rabs] => fail | _ => idtac
  end.

Ltac ordered a b :=
  innermost a b; assert_succeeds (first [assert (a <= b) by lra | assert (b <= a) by lra]).

Lemma Rabs_max a : Rabs a = Rmax a (- a).
Proof. unfold Rabs, Rmax; destruct Rcase_abs, Rle_dec; lra. Qed.

(** Put a or b in place of their minimum or maximum m. At a tie either may be the one needed. *)
Ltac choose m a b is_a is_b :=
  (replace m with a in * by (symmetry; apply is_a; lra))
  + (replace m with b in * by (symmetry; apply is_b; lra)).

Ltac next_extremum :=
  let usable m a b := (let _ := match goal with _ => ordered a b end in constr:(Some m)) in
  match goal with
  | _ : context [Rmin ?a ?b] |- _ => usable (Rmin a b) a b
  | _ : context [Rmax ?a ?b] |- _ => usable (Rmax a b) a b
  | |- context [Rmin ?a ?b] => usable (Rmin a b) a b
  | |- context [Rmax ?a ?b] => usable (Rmax a b) a b
  | _ => constr:(@None R)
  end.

Ltac decide_order := match goal with
  | H : ?a < ?b |- _ => lazymatch goal with |- context [Rltb a b] => rewrite (Rltb_true a b H) end
  | H : ?b <= ?a |- _ => lazymatch goal with |- context [Rltb a b] => rewrite (Rltb_false a b H) end
  | |- context [Rltb ?a ?b] =>
    first [rewrite (Rltb_true a b) by lra | rewrite (Rltb_false a b) by lra]
  end.

(** The sides of a cell decide each comparison, minimum and maximum that matters. *)
Ltac settle :=
  cbn [when andb orb negb];
  lazymatch goal with |- ?a = ?a => reflexivity | _ =>
    lazymatch next_extremum with
    | Some (Rmin ?a ?b) => choose (Rmin a b) a b Rmin_left Rmin_right; settle
    | Some (Rmax ?a ?b) => choose (Rmax a b) a b Rmax_left Rmax_right; settle
    | None => tryif decide_order then settle else lra
    end
  end.

Ltac pointwise := clear; rewrite ?Rabs_max; inside; unfold Reqb, Rleb; once settle.
