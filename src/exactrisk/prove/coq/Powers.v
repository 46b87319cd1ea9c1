(** * Powers with an integer exponent *)

Require Import Reals Lra Lia ZArith.
Open Scope R_scope.

Lemma whole_power n : 0 <= IZR n -> exists k, n = Z.of_nat k /\ forall x, powerRZ x n = x ^ k.
Proof.
  intro H; apply le_IZR in H; exists (Z.to_nat n); split; [lia | intro x].
  now rewrite pow_powerRZ, Z2Nat.id.
Qed.

Theorem power_positive x n : 0 < x -> 0 < powerRZ x n.
Proof. apply powerRZ_lt. Qed.

Theorem power_nonnegative x n : 0 <= x -> 0 <= IZR n -> 0 <= powerRZ x n.
Proof. intros Hx Hn; destruct (whole_power n Hn) as (k & _ & ->); now apply pow_le. Qed.

Theorem power_rises x y n : 0 <= x -> x <= y -> 0 <= IZR n -> powerRZ x n <= powerRZ y n.
Proof. intros Hx Hy Hn; destruct (whole_power n Hn) as (k & _ & E); rewrite !E; now apply pow_incr. Qed.

Theorem power_falls x m n :
  0 <= x -> x <= 1 -> 0 <= IZR m -> IZR m <= IZR n -> powerRZ x n <= powerRZ x m.
Proof.
  intros Hx Hx1 Hm Hmn; assert (0 <= IZR n) as Hn by lra; apply le_IZR in Hmn.
  destruct (whole_power m Hm) as (j & Em & ->), (whole_power n Hn) as (k & En & ->).
  replace k with (j + (k - j))%nat by lia; rewrite pow_add.
  pose proof (pow_incr x 1 (k - j) (conj Hx Hx1)) as H; rewrite pow1 in H.
  pose proof (pow_le x j Hx); nra.
Qed.

Theorem power_below_base x n : 0 <= x -> x <= 1 -> 1 <= IZR n -> powerRZ x n <= x.
Proof. intros; rewrite <- (powerRZ_1 x) at 2; apply power_falls; simpl; lra. Qed.
