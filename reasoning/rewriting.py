"""From an attribute back to the offers that give it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ontomine.cases import bits
from ontomine.ontology.signature import Offer
from ontomine.reasoning.catalogue import as_rows
from ontomine.reasoning.grounding import TRUE
from ontomine.reasoning.program import Program, needed_for
from ontomine.reasoning.solver import rows_of
from ontomine.reasoning.theory import Theory

Parts = tuple[tuple[str, ...], ...]


def rewritings(
    theory: Theory,
    atoms: Mapping[str, int],
    offers: Mapping[str, Offer],
    projections: Mapping[str, frozenset[str]],
) -> dict[str, Parts]:
    """For the attributes in `atoms`. `projections` has only the offers that someone can hold."""
    givers = defaultdict(list)
    for offer, projection in projections.items():
        for iri in projection:
            givers[iri].append(offer)
    wanting = [atom for iri, atom in atoms.items() if iri not in givers]
    joint = _joint(theory, wanting, [offers[iri] for iri in projections]) if wanting else {}
    return {
        iri: (tuple(givers[iri]),) if iri in givers else joint.get(atom, ())
        for iri, atom in atoms.items()
    }


def _joint(theory: Theory, wanting: Sequence[int], offers: Sequence[Offer]) -> dict[int, Parts]:
    """A clause gives its head the parts of its body. The first way that is found is kept."""
    definite = needed_for(theory.open.definite, wanting)
    atoms = sorted({atom for body, _ in definite for atom in body} - {TRUE})
    taken = as_rows([[theory.inputs[offer.property, offer.iri]] for offer in offers])
    columns = Program(definite, [], atoms).run(bits.everyone(len(offers)), taken)
    found: dict[int, Parts] = {
        atom: (tuple(offers[n].iri for n in rows_of(column).tolist()),)
        for atom, column in zip(atoms, columns, strict=True)
        if column.any()
    }
    kind = {offer.iri: offer.exclusive for offer in offers}
    pending = list(found)
    wanted = {head for _, head in definite}
    for atom in pending:
        for body, head in theory.open.using.get(atom, ()):
            if head in wanted and head not in found and all(a in found for a in body):
                parts = tuple(sorted({part for a in body for part in found[a]}))
                kinds = ({kind[offer] for offer in part} for part in parts)
                needed = Counter(
                    each.pop() for each in kinds if len(each) == 1 and None not in each
                )
                if max(needed.values(), default=0) < 2:  # nobody holds two plans
                    found[head] = parts
                    pending.append(head)
    return found
