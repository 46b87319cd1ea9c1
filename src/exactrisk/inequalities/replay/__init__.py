"""From the findings of the search to judgements of the kernel. Nothing here is trusted.

| Module     | Job                                                                      |
| ---------- | ------------------------------------------------------------------------ |
| grounds    | A region, with the judgements that put a point in it; cases and logic    |
| bounds     | The constraints, bounds and values that a region reads off a new fact    |
| identities | The equations that lead the checker to the normal form                   |
| findings   | One rule, or a few, for each method of the search                        |
| lines      | A term in one variable: Rolle's theorem as monotone pieces               |
| limits     | A limit, by leading terms and l'Hopital's rule                           |
| statements | A whole statement, and what to say if it has no certificate              |
"""
