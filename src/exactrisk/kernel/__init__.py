"""The trusted kernel: it translates a statement into polynomial facts and checks a certificate.

| Module      | Job                                                                  |
| ----------- | -------------------------------------------------------------------- |
| polynomial  | Exact polynomials, and formulas about their signs                    |
| language    | The terms that can be translated, and their side conditions          |
| cells       | The partition of the sample space on which each integrand is linear  |
| facts       | All that the kernel grants, each fact with its reason                |
| lemmas      | The further facts that rest on proofs in Coq                         |
| certificate | The form of a proof                                                  |
| check       | The check, and the only maker of a `Proof`                           |
"""
