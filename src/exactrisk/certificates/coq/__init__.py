"""Export of a checked proof to Coq, which then checks the theorem without trusting the kernel.

| Module   | Job                                                              |
| -------- | ---------------------------------------------------------------- |
| names    | Users' words as identifiers and comments                         |
| printing | Terms in Coq's notation                                          |
| theorem  | The statement, made from the terms and not from the cells        |
| steps    | The proof of each step: its facts, then its certificate          |
| cells    | The proofs of the facts about cells                              |
| script   | The tactics of a step so far, and the names that they introduced |
| library  | The parts of the library (the .v files) that a theorem needs     |
"""

from exactrisk.certificates.coq.library import library
from exactrisk.certificates.coq.names import comment
from exactrisk.certificates.coq.theorem import theorem
from exactrisk.kernel.check import Proof


def export(title: str, proof: Proof, source: str = "") -> str:
    """A self-contained Coq file that states the theorem for every space, and proves it.

    `source`, the theorem in the claims language, is quoted above the statement.
    """
    stated = theorem(title, proof, source)
    heading = comment(f"{title}\n\nWritten by exactrisk. The theorem is last, as {stated.name}.")
    return "\n".join([heading, "", library(stated.needs), stated.text])
