(** * Sample spaces

    A space is any type with a positive linear functional on its integrable functions. Every
    measure gives one. *)

Require Import Bool Reals Lra FunctionalExtensionality.
Open Scope R_scope.

Definition Rltb (a b : R) : bool := if Rlt_dec a b then true else false.
Definition Rleb (a b : R) : bool := negb (Rltb b a).
Definition Reqb (a b : R) : bool := Rleb a b && Rleb b a.
Definition when (holds : bool) (value : R) : R := if holds then value else 0.

Lemma Rltb_spec a b : BoolSpec (a < b) (b <= a) (Rltb a b).
Proof. unfold Rltb; destruct Rlt_dec; constructor; lra. Qed.

Class space := {
  point : Type;
  integrable : (point -> R) -> Prop;
  integral : (point -> R) -> R;

  integrable_zero : integrable (fun _ => 0);
  integrable_plus : forall f g, integrable f -> integrable g -> integrable (fun x => f x + g x);
  integrable_scale : forall c f, integrable f -> integrable (fun x => c * f x);
  integrable_where : forall f g,
    integrable f -> integrable g -> integrable (fun x => when (Rltb 0 (f x)) (g x));
  integrable_root : forall f g,
    integrable f -> integrable g -> integrable (fun x => sqrt (f x * g x));

  integral_plus : forall f g,
    integrable f -> integrable g -> integral (fun x => f x + g x) = integral f + integral g;
  integral_scale : forall c f, integrable f -> integral (fun x => c * f x) = c * integral f;
  integral_nonneg : forall f, integrable f -> (forall x, 0 <= f x) -> 0 <= integral f
}.

Section Space.
Context {X : space}.

Definition is_law (f : point -> R) := integrable f /\ (forall x, 0 <= f x) /\ integral f = 1.

Definition is_set (A : point -> bool) :=
  forall f, integrable f -> integrable (fun x => when (A x) (f x)).

Definition is_test (t : point -> R) :=
  (forall f, integrable f -> integrable (fun x => t x * f x)) /\ (forall x, 0 <= t x <= 1).

(** A non-negative function whose integral is 0 is positive only on a null set. This holds for
    every measure, and only the theorems that need it assume it. *)
Definition has_null_sets := forall f g,
  integrable f -> integrable g -> (forall x, 0 <= f x) -> integral f = 0 ->
  integral (fun x => when (Rltb 0 (f x)) (g x)) = 0.

Lemma integrable_ext f g : integrable f -> (forall x, f x = g x) -> integrable g.
Proof. intros Hf E; now rewrite <- (functional_extensionality f g E). Qed.

Lemma integral_ext f g : (forall x, f x = g x) -> integral f = integral g.
Proof. intros E; now rewrite (functional_extensionality f g E). Qed.

Lemma integral_zero : integral (fun _ => 0) = 0.
Proof.
  rewrite (integral_ext _ (fun _ => 0 * 0)) by (intro; ring).
  rewrite integral_scale by apply integrable_zero; ring.
Qed.

Lemma integral_le f g :
  integrable f -> integrable g -> (forall x, f x <= g x) -> integral f <= integral g.
Proof.
  intros Hf Hg H. pose proof (integrable_scale (-1) f Hf) as Hn.
  enough (0 <= integral (fun x => g x + -1 * f x)) as E
    by (rewrite integral_plus, integral_scale in E by assumption; lra).
  apply integral_nonneg; [now apply integrable_plus | intro x; specialize (H x); lra].
Qed.

End Space.
