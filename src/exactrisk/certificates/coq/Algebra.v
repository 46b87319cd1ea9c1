(** * What a certificate needs of the real numbers *)

Require Import Reals Lra Lia ZArith Classical_Prop.
Open Scope R_scope.

(** The goal, with the premises that it lists, is linear in its monomials. *)
Ltac arithmetic := clear; lra.

Lemma positive_product {a b} : 0 < a -> 0 < b -> 0 < a * b.
Proof. apply Rmult_lt_0_compat. Qed.

Lemma product {a b} : 0 <= a -> 0 <= b -> 0 <= a * b.
Proof. apply Rmult_le_pos. Qed.

Lemma square a : 0 <= a * a.
Proof. apply Rle_0_sqr. Qed.

Lemma weakened {a} : 0 < a -> 0 <= a.
Proof. apply Rlt_le. Qed.

Lemma multiple c {a} : 0 = a -> 0 = c * a.
Proof. intros <-; ring. Qed.

Lemma inverse_spec a : a <> 0 -> / a * a = 1.
Proof. apply Rinv_l. Qed.

Lemma root_spec a : a >= 0 -> 0 <= sqrt a /\ sqrt a * sqrt a = a.
Proof. split; [apply sqrt_pos | apply sqrt_sqrt; lra]. Qed.

Lemma root_nonzero a : a > 0 -> sqrt a <> 0.
Proof. intro H; apply sqrt_lt_R0 in H; lra. Qed.

Ltac extremum u :=
  clear; unfold u, Rmin, Rmax, Rabs; repeat destruct Rle_dec; try destruct Rcase_abs; lra.

Lemma integer_gap n k : IZR n <= IZR k \/ IZR n >= IZR k + 1.
Proof.
  rewrite <- plus_IZR; destruct (Z_le_gt_dec n k); [left; apply IZR_le | right; apply IZR_ge]; lia.
Qed.

Lemma min_IZR m n : IZR (Z.min m n) = Rmin (IZR m) (IZR n).
Proof.
  destruct (Z.min_spec m n) as [[H ->]|[H ->]]; symmetry;
    [apply Rmin_left | apply Rmin_right]; apply IZR_le; lia.
Qed.

Lemma max_IZR m n : IZR (Z.max m n) = Rmax (IZR m) (IZR n).
Proof.
  destruct (Z.max_spec m n) as [[H ->]|[H ->]]; symmetry;
    [apply Rmax_right | apply Rmax_left]; apply IZR_le; lia.
Qed.

(** Turn the arithmetic of integers into that of reals. *)
Ltac as_reals := repeat lazymatch goal with
  | |- context [IZR (?m + ?n)] => rewrite (plus_IZR m n)
  | |- context [IZR (?m - ?n)] => rewrite (minus_IZR m n)
  | |- context [IZR (?m * ?n)] => rewrite (mult_IZR m n)
  | |- context [IZR (Z.opp ?n)] => rewrite (opp_IZR n)
  | |- context [IZR (Z.abs ?n)] => rewrite (abs_IZR n)
  | |- context [IZR (Z.min ?m ?n)] => rewrite (min_IZR m n)
  | |- context [IZR (Z.max ?m ?n)] => rewrite (max_IZR m n)
  | |- context [IZR (?n ^ Z.of_nat ?k)] => rewrite <- (pow_IZR n k)
  end.
