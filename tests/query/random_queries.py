"""Seeded queries over the awkward project, with every operator of SPARQL 1.1 in them."""

import random

SUBJECTS = ["?s", "?s", "?s", "?s", "?t", "?o", ":s1", ":s2", ":large"]
OBJECTS = {
    "a": ["?c", ":Subscriber", ":Talker", ":HasVideo", ":Plan", ":ByFeature"],
    "mine:has": ["?c", "?o", ":Talker", ":Spender", ":films", ":Plan", ":nothing"],
    ":hasPlan": ["?o", ":small", ":large"],
    ":hasService": ["?o", "?e", ":films"],
    ":holds": ["?o", "?e", ":radio"],
    "mine:recommended": ["?o", "?e", ":radio"],
    ":calls": ["?n", "?n", "?m", "7", '"03"^^xsd:int'],
    ":fee": ["?m", "?m", "?n", "1.5", "3.00"],
    ":speed": ["?n", "?m", "1e1"],
    ":tag": ["?l", '"new"'],
    ":since": ["?d"],
    ":friend": ["?t", "?s", ":s1", "[ :calls ?n ]"],
    ":provides": ["?e", ":video"],
    "rdfs:label": ["?l"],
    "?p": ["?o", "?n", ":films", "?s"],
    ":holds/:provides": ["?e", ":music"],
    "^:friend": ["?t"],
    ":friend+": ["?t", ":s2"],
    ":friend*": ["?t", ":s2", ":x"],
    ":friend?/:hasPlan": ["?o"],
    "(:hasPlan|:hasService|:holds)": ["?o"],
    "(:friend/:friend|^:friend)+": ["?t"],
    "a/rdfs:subClassOf*": ["?c", ":ByBehaviour"],
    "a/owl:equivalentClass": ["?b"],
}
GRAPHS = ["?g", "<urn:ontomine:graph:subscribers>"]
# Terms that tie, such as 2 and 2.0, would leave the order open.
SORTABLE = "FILTER(COALESCE(isNumeric(?n), 1) && COALESCE(isIRI(?o), 1) && COALESCE(isIRI(?s), 1))"
VARIABLES = ["?s", "?t", "?o", "?n", "?m", "?c", "?l", "?e", "?b"]
CONDITIONS = [
    "?n > 1", "?m <= 1.5", "?n = ?m", "?n<?m&&?m>2", "?n + ?m >= 4 || !BOUND(?m)", "BOUND(?o)",
    "!BOUND(?n)", "?s != ?t", "?s = :s1", "?s IN (:s2, :s4, :large)", "?o NOT IN (:films, :small)",
    'STRENDS(STR(?s), "1")', 'REGEX(?l, "^v", "i")', "isBlank(?b)", "YEAR(?d) = 2025", "?n",
    "?n > 0 && ?m < 3 && ?s != :s5", "?t NOT IN (:s1, :x)", "?s = ?o",
    "COALESCE(?n, 5) > 2", "sameTerm(?n, 7)",
]  # fmt: skip
EXPRESSIONS = ["?n * 2", 'IF(?m > 1.5, "high", "low")', "STR(?o)", "1 / ?n", "?s", "?b", ":s3", "2"]
VALUES = [
    "VALUES ?s { :s1 :s2 :s33 :large :s1 }",
    "VALUES (?o ?n) { (:films UNDEF) (UNDEF 007) (:small 1) }",
    "VALUES ?c { :Talker :Spender :Plan }",
    "VALUES ?t { }",
]
AGGREGATES = [
    "COUNT(*)", "COUNT(?n)", "COUNT(DISTINCT ?s)", "COUNT(DISTINCT ?o)", "SUM(?n)", "AVG(?m)",
    "SUM(DISTINCT ?n)", "MIN(?n) + 0e0", "MAX(STR(?o))", "SUM(?n * 2) / COUNT(?s)",
    'STRLEN(GROUP_CONCAT(STR(?o); SEPARATOR="; "))', "isIRI(SAMPLE(?s))",
]  # fmt: skip


class Writer:
    def __init__(self, seed):
        self.rng, self.made = random.Random(seed), 0
        self.pick = self.rng.choice

    def fresh(self):
        self.made += 1
        return f"?v{self.made}"

    def triple(self):
        predicate = self.pick([*OBJECTS, "a", "mine:has", ":calls", ":fee", ":hasService"])
        return f"{self.pick(SUBJECTS)} {predicate} {self.pick(OBJECTS[predicate])} ."

    def element(self, depth):
        kinds = [
            self.triple,
            self.triple,
            lambda: f"FILTER({self.pick(CONDITIONS)})",
            lambda: f"BIND({self.pick(EXPRESSIONS)} AS {self.fresh()})",
            lambda: self.pick(VALUES),
        ]

        def inner():
            return self.group(depth - 1)

        nested = [
            lambda: f"OPTIONAL {inner()}",
            lambda: f"MINUS {inner()}",
            lambda: f"{inner()} UNION {inner()}",
            lambda: f"FILTER {self.pick(['', 'NOT'])} EXISTS {inner()}",
            lambda: f"FILTER(?n > 2 || NOT EXISTS {inner()})",
            lambda: f"{{ {self.select(depth - 1)} }}",
            lambda: f"GRAPH {self.pick(GRAPHS)} {{ {self.triple()} }}",
            inner,
        ]
        return self.pick(kinds + nested * (depth > 0))()

    def group(self, depth):
        first = [self.triple()] if self.rng.random() < 0.9 else []
        rest = [self.element(depth) for _ in range(self.rng.randint(0, 1 + bool(depth)))]
        return f"{{ {' '.join(first + rest)} }}"

    def select(self, depth):
        where, kind = self.group(depth), self.rng.random()
        chosen = " ".join(self.rng.sample(VARIABLES[:6], self.rng.randint(1, 3)))
        if kind < 0.4:
            return f"SELECT * {where}"
        if kind < 0.6:
            return f"SELECT {self.pick(['', 'DISTINCT'])} {chosen} {where}"
        keys = self.pick(["", chosen])
        figures = " ".join(f"({self.pick(AGGREGATES)} AS {self.fresh()})" for _ in range(2))
        having = self.pick(["", "", "HAVING(COUNT(*) > 1)"])
        return f"SELECT {keys} {figures} {where} {keys and 'GROUP BY ' + keys} {having}"

    def query(self):
        """A query, and whether the order of its rows is fixed."""
        kind = self.rng.random()
        if kind < 0.05:
            return f"ASK {self.group(2)}", False
        if kind < 0.1:
            return f"CONSTRUCT {{ ?s :made ?o, ?n }} WHERE {self.group(2)}", False
        if kind < 0.25:
            keys = [self.pick([v, f"DESC({v})"]) for v in self.rng.sample(["?s", "?o", "?n"], 3)]
            head = f"SELECT {self.pick(['', 'DISTINCT'])} ?s ?o ?n"
            where = f"{{ {self.group(2)} {SORTABLE} }}"
            tail = self.pick(["", "LIMIT 5", "OFFSET 3 LIMIT 10"])
            return f"{head} {where} ORDER BY {' '.join(keys)} STR(DATATYPE(?n)) {tail}", True
        return self.select(2), False
