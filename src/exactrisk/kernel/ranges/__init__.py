"""The checker for statements over ranges. It searches for nothing: it follows listed rules.

| Module     | Job                                                                     |
| ---------- | ----------------------------------------------------------------------- |
| judgements | What a step asserts, and how a rule refuses                             |
| premises   | What can be read off some premises: that a term is defined, and its sign |
| identities | Whether two terms are equal, by multiplying out                         |
| pointwise  | The rules that look at one point at a time                              |
| moving     | The rules that move a variable: monotone, concave, boxes, Descartes     |
| limits     | The rules for limits                                                    |
| check      | The list of rules, and the check of a whole statement                   |
"""
