"""A derivation of each kind, with something that a textbook would show in it."""

from functools import cache

import exactrisk as er

AKAIKE = "problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])"
COINS = "problem(Bernoulli(0.3), Bernoulli(0.7))"
SHIFT = "problem(Normal(1, 1), Normal(-1, 1))"
CHAINS = "Markov([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]]), [0.5, 0.5]"
TEST = f"sprt({COINS}, eps=0.1, horizon=7)"
THREE_ACTIONS = "problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5], loss=[[0, 2, 0.4], [1, 0, 0.4]])"

# An expression, then any assumptions after a bar.
KINDS = {
    f"minimax({AKAIKE})": "(1 - 7/11)*(4/5) + (7/11)*(1/5)",
    f'minimax({AKAIKE}, rules="ratio").risk': "min(max(4/5, 1/10), max(1/5, 3/5))",
    f'minimax({AKAIKE}, rules="deterministic")': "r_det < r_ratio",
    f"minimax({THREE_ACTIONS})": "r = B(pi_star)",
    f'minimax({THREE_ACTIONS}, rules="deterministic")': "There are 27 deterministic rules",
    "minimax(problem([0.5, 0.3, 0.2], [0.2, 0.5, 0.3], [0.3, 0.2, 0.5]))": "R3(delta)",
    "minimax(problem(Bernoulli(0.3), Bernoulli(0.4), n=1000))": "takes 1,001 values",
    'minimax(problem(Bernoulli(0.3), Bernoulli(0.4), n=20), rules="deterministic")': "r < r_det",
    f"minimax(problem({CHAINS}, n=3))": "how often each transition occurs",
    "minimax(problem(Poisson(1), Poisson(3)))": "S1 = {f1 >= k*f2} = {x <= 2}",
    "minimax(problem(Normal(0, 1), Normal(1, 2)))": "Phi(c1) + Phi(-c2) ~ 0.324287",
    "minimax(problem(Normal(m, 1), Normal(-m, 1), n=9)) | m > 0": "Phi(-3*m)",
    "minimax(problem(Uniform(0, 1), Uniform(0, 2), n=3))": "T = max(x)",
    f"bayes({AKAIKE}, 0.5)": "S = {pi1*f1 >= pi2*f2} = {1, 3}",
    f"bayes({AKAIKE}, p).risk | 0 < p < 1": "The case 1/3 <= p < 5/11",
    f"bayes({SHIFT}, 0.2).risk": "{2*x >= log(pi2/pi1)}",
    f"bayes({SHIFT}, p) | 0 < p < 1": "Phi(c - 1)",
    "bayes(problem(Normal(-1, 1), Normal(0, 1), Normal(2, 1)), [0.3, 0.3, 0.4])": "pi3*R3(delta)",
    "bayes(problem(Cauchy(0, 1), Normal(0, 1)), 0.3)": "S = {x <= c1 or x >= c2}",
    "neyman_pearson(problem(Bernoulli(0.3), Bernoulli(0.7), n=5), 0.05)": "5654/6615",
    f'neyman_pearson({AKAIKE}, 0.3, rules="deterministic")': "R1(S) <= alpha",
    "neyman_pearson(problem(Normal(0, 1), Normal(1, 1), n=4), 0.05)": "c ~ 3.28971",
    f"risks({SHIFT}, {{x > 1}})": "Phi(-2)",
    f"risks({AKAIKE}, rule([[0.5, 0.5], 1, 2]))": "(1/2)*(1/5) + 3/5",
    "affinity(problem([0.2, 0.8], [0.5, 0.5], n=3))": "sqrt((1/5)*(1/2)) + sqrt((4/5)*(1/2))",
    f"affinity(problem({CHAINS}, n=2))": "over all paths",
    "affinity(problem(Normal(0, 1), Normal(d, s))) | s > 0 | d": "psi(u, v) = -u^2/(4*v)",
    f"total_variation({SHIFT})": "F1(S) - F2(S) = Phi(1) - Phi(-1)",
    "kl(problem(Poisson(1), Poisson(2), n=2))": "psi(u) = exp(u)",
    "kl(Gamma(2, 1), Gamma(3, 2))": "1 - digamma(1) - 2*log(2)",
    "minimax(problem(NegativeBinomial(2, 0.5), NegativeBinomial(2, 0.25), n=2))": "(4, 1/4)",
    "sprt(problem(Exponential(1), Exponential(2)), eps=0.2, horizon=3)": "u*n + v*t",
    "kl(problem([0.5, 0.5], [1, 0]))": "The divergence is inf",
    f"chernoff({AKAIKE})": "-log(rho) <= C",
    "chernoff(problem(Geometric(0.2), Geometric(0.5)))": "I(1/2) = rho",
    f'sample_size({COINS}, 0.01, by="affinity")': "rho^53 < eps <= rho^52",
    f"sample_size({SHIFT}, 0.001)": "r(10) < eps <= r(9)",
    TEST: "(3/10)^3 + 3*(3/10)^4*(7/10) + 27*",
    f"sprt({COINS}, alpha=0.05, beta=0.1).error1": "alpha <= B*(1 - beta)",
    f"sprt({SHIFT}, eps=0.1, horizon=3)": "h1 = log(A)/v ~ 1.15129",
    f'sprt({AKAIKE}, eps=0.5, horizon=5, final="minimax")': "multiplies it by its own ratio",
    "operating(staged([9, 17], accept=[0, 2], reject=[none, 3]), Bernoulli(0.25))": "108*(1/4)^2",
    f"operating({TEST}, Bernoulli(p)).mean_n | 0 < p < 1": "p^3 + 3*p^4*(1 - p)",
    f"optimal_sequential({COINS}, 0.5, 0.02, 4)": "c + V1(0) + V1(1) = 0.02 + 0.1222 + 0.1222",
    f"optimal_sequential({COINS}, 0.3, 0.005, 15)": "The rule stops as follows",
    f"average_risk({TEST}, 0.5, 0.01)": "pi1*(alpha + c*m1) + pi2*(beta + c*m2)",
    f"compare_cost({TEST}, 1, 2, 3)": "r(7) <= max(alpha, beta) < r(6)",
    f"quantile_n(sprt({COINS}, eps=0.1), Bernoulli(0.5), 0.9)": "G(18) < q <= G(19)",
    f"decide({TEST}, [1, 0, 1, 1, 1])": "27/343 decide F2",
    f"compound_risk({SHIFT}, 10, 0.2)": "(2*q - 1 + tanh(t))",
    f"compound_risk({COINS}, 4, 0.5)": "R1 = 0.7*0.147 + 0.3*0.937 = 0.384",
    f'compound_risk({COINS}, 10, 0.3, rule="oracle")': "p*R1 + (1 - p)*R2",
    f'compound_risk({SHIFT}, 100, 0.1, rule="simple")': "R = r = Phi(-1)",
    f"empirical_bayes_risk({COINS}, 2, p) | 0 < p < 1": "with probability p, independently",
    f"compound_risk({SHIFT}, inf, 0.2)": "As n grows",
    f"empirical_bayes_risk({COINS}, 3, 0.2)": "3*p*(1 - p)^2*C(1)",
    f"split_risk({SHIFT}, [1, 2, 1, 2, 1, 1], 1)": "1/2*C(3, 1) + 1/2*C(3, 1/3)",
    f"stratified_risk({COINS}, [[1, 0.1], [2, 0.5]], n=inf)": "C(inf, 1/10)",
    f"1 - minimax({AKAIKE}).risk/total_variation({AKAIKE})": "1 - z1/z2 = 1 - (23/55)/(1/5)",
    "bayes(problem([1], [1]), p).risk - p | 0 < p < 1": "The case p >= 1/2",
    f"minimax({AKAIKE}).risk < 1/2": "This is proved",
}


@cache
def derived(kind):
    expression, *assumed = kind.split(" | ")
    return er.derive(expression, assume=assumed)


def words(derivation):
    return " ".join(str(derivation).split())
