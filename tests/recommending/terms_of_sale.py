"""What may be sold and what it gives, from the generators' own tables, with no reasoner."""

import runpy
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import rdflib
from rdflib import OWL, RDF, RDFS

from ontomine.base.terms import MINE, local_name
from ontomine.examples.lark import LARK
from ontomine.examples.paper import PaperOperator


@dataclass
class Terms:
    """Everything goes by its local name."""

    holdings: dict  # id → the offers held
    kinds: dict  # offer → its exclusive kind, or None
    allowed: Callable  # whether a set of offers may be held together
    providers: dict  # feature → the offers that give it
    pairs: dict  # feature → the two features that it needs
    interests: dict  # interest → the features of which it needs one

    def after(self, held, offer):
        kind = self.kinds[offer]
        return {offer, *(other for other in held if not kind or self.kinds[other] != kind)}

    def features(self, held):
        found = {feature for feature, offers in self.providers.items() if offers & held}
        return found | {name for name, both in self.pairs.items() if found >= set(both)}

    def shown_interests(self, features):
        return {name for name, among in self.interests.items() if features & set(among)}


def _holdings(table):
    rows = zip(table["id"], table.hasPlan, table.hasService, strict=True)
    return {id: {plan, *services} - {""} for id, plan, services in rows}


def _compatible(barred, most):
    def allowed(held):
        return len(held) <= 1 + most and not any(barred.get(o, set()) & held for o in held)

    return allowed


def _kinds(plans, services):
    return dict.fromkeys(plans, "plan") | dict.fromkeys(services)


def lark(folder):
    table = pd.read_csv(folder / "subscribers.csv", keep_default_na=False)
    table = table[~table["id"].isin(["s500", "s1000", "s1500", "s2000"])]
    interests = {
        "WantsEntertainment": ["HasVideo", "HasMusic", "HasGaming"],
        "WantsCheaperCalls": ["Has1000Minutes", "HasInternationalCalls"],
        "WantsTiesAbroad": ["HasRoaming", "HasInternationalCalls"],
        "WantsPeaceOfMind": ["HasInsurance", "HasBackup"],
    }
    return Terms(
        _holdings(table.assign(hasService=table.hasService.str.split("|"))),
        _kinds(LARK.plans, LARK.services),
        _compatible(LARK.barred, 12),
        LARK.providers,
        {"HasVideoAbroad": ["HasVideo", "HasRoaming"]},
        interests,
    )


def paper(folder, seed):
    operator = PaperOperator(seed)
    market = operator.market

    def named(groups):
        return {name: [f"Has{perk}" for perk in perks] for name, perks in groups.items()}

    return Terms(
        _holdings(pd.read_parquet(folder / "subscribers.parquet")),
        _kinds(market.plans, market.services),
        _compatible(market.barred, 40),
        market.providers,
        named(operator.pairs),
        named(operator.interests),
    )


def workload(shared, folder, seed):
    script = runpy.run_path(str(shared / "workload" / "operator_month.py"))
    operator = script["Operator"](seed)
    plans, services = operator.plans, operator.services
    offers = np.concatenate([plans, services])
    benefits = np.vstack([operator.plan_benefit, operator.service_benefit]).T
    providers = {f"HasBenefit{b:02}": set(offers[gives]) for b, gives in enumerate(benefits)}
    for unit, steps in script["ALLOWANCES"].items():
        providers |= {f"Has{n}{unit}": set(plans[operator.allowance[unit] >= n]) for n in steps}
    barred = {
        plan: set(services[operator.barred[operator.family[p]]]) for p, plan in enumerate(plans)
    }

    def named(name, groups):
        return {
            f"{name}{n}": [f"HasBenefit{b:02}" for b in group] for n, group in enumerate(groups)
        }

    return Terms(
        _holdings(pd.read_parquet(folder / "subscribers.parquet")),
        _kinds(plans.tolist(), services.tolist()),
        _compatible(barred, 40),
        providers,
        named("HasBundle", script["BUNDLES"]),
        named("Interest", script["INTERESTS"]),
    )


def telco(folder):
    table = pd.read_csv(folder / "Telco-Customer-Churn.csv")
    online = {"OnlineSecurity", "OnlineBackup", "DeviceProtection", "TechSupport"}
    online |= {"StreamingTV", "StreamingMovies"}
    services = [*online, "PhoneService", "MultipleLines"]
    contracts = {"Month-to-month": "MonthToMonth", "One year": "OneYear", "Two year": "TwoYear"}
    access = {"DSL": "DSL", "Fiber optic": "FiberOptic"}
    holdings = {
        row["customerID"]: {contracts[row["Contract"]], access.get(row["InternetService"])} - {None}
        | {service for service in services if row[service] == "Yes"}
        for row in table.to_dict("records")
    }

    def allowed(held):
        connected = held & set(access.values()) or not held & online
        return connected and ("PhoneService" in held or "MultipleLines" not in held)

    kinds = _kinds(contracts.values(), services) | dict.fromkeys(access.values(), "access")
    providers = {
        "HasStreaming": {"StreamingTV", "StreamingMovies"},
        "HasDataProtection": {"OnlineSecurity", "OnlineBackup"},
        "HasHelp": {"DeviceProtection", "TechSupport"},
    }
    both = ["HasDataProtection", "HasHelp"]
    return Terms(
        holdings, kinds, allowed, providers, {"HasFullCover": both}, {"WantsPeaceOfMind": both}
    )


def audit(terms, table, k, folder, results):
    """Every promise that a table of recommendations makes."""
    ontology = rdflib.Graph().parse(folder / "ontology.ttl")
    withdrawn = {local_name(offer) for offer in ontology.subjects(OWL.deprecated, None)}
    groups = {offer: set() for offer in terms.kinds}
    for offer, type in ontology.subject_objects(RDF.type):
        above = ontology.transitive_objects(type, RDFS.subClassOf)
        groups.get(local_name(offer), set()).update(map(local_name, above))
    conclusions = _conclusions(results / "scoring-rules.ttl")

    def attributes(held):
        features = terms.features(held)
        return held.union(features, terms.shown_interests(features), *map(groups.get, held))

    def eligible(held, offer):
        return (
            offer not in held and offer not in withdrawn and terms.allowed(terms.after(held, offer))
        )

    given = {id: [] for id in terms.holdings}
    for row in table.itertuples():
        held, offer = terms.holdings[row.subscriber], row.offer[1:]
        assert eligible(held, offer), row
        given[row.subscriber].append(offer)
        assert row.rank == len(given[row.subscriber])
        after = terms.after(held, offer)
        assert row.rules
        assert {conclusions[rule] for rule in row.rules} <= attributes(after) - attributes(held), (
            row
        )
        assert {name[1:] for name in row.gained} == terms.features(after) - terms.features(held)
        assert {name[1:] for name in row.lost} == terms.features(held) - terms.features(after)
    for id, offers in given.items():
        assert len(set(offers)) == len(offers) <= k
        if len(offers) < k:
            assert set(offers) == {o for o in terms.kinds if eligible(terms.holdings[id], o)}, id


def _conclusions(file):
    import pyoxigraph

    stated = (q for q in pyoxigraph.parse(path=file) if q.predicate.value == MINE + "conclusion")
    return {quad.subject.value: local_name(quad.object.value) for quad in stated}
