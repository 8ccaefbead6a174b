"""From the text of a query to its structure.

Oxigraph checks the syntax first and does not show its own tree. rdflib's parser takes longer than
a look-up may, and overflows the stack at a hundred patterns.
"""

from dataclasses import replace
from datetime import UTC, datetime

from ontomine.base import xsd
from ontomine.query.algebra import (
    HIDDEN,
    Aggregate,
    Bind,
    Element,
    Expression,
    Graph,
    Group,
    Minus,
    Optional,
    Query,
    Scope,
    Select,
    Union,
    Values,
    is_variable,
)
from ontomine.query.syntax import Prologue, check, tokens
from ontomine.query.triples import TripleReader

_AGGREGATES = {"COUNT", "SUM", "AVG", "MIN", "MAX", "SAMPLE", "GROUP_CONCAT"}
_RANDOM = {"RAND", "UUID", "STRUUID", "BNODE"}
_CLAUSES = {"HAVING", "ORDER", "LIMIT", "OFFSET", "VALUES", "}", ""}


def parse(text: str, prologue: Prologue) -> Query:
    check(text, prologue)
    return _Parser(text, prologue).query()


class _Parser(TripleReader):
    def __init__(self, text: str, prologue: Prologue) -> None:
        super().__init__(text, prologue)
        self.aggregates: list[Aggregate] = []  # of the SELECT being read
        self.scope = Scope()
        self.now = f'"{datetime.now(UTC).isoformat()}"^^<{xsd.DATE_TIME}>'

    def query(self) -> Query:
        while self.next.text not in ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE"):
            self.take()
        self.prologue = replace(self.prologue, text=self.text[: self.position])
        form, template, described = self.take().text, "", []
        if form == "CONSTRUCT":
            template = self._template()
        while form == "DESCRIBE" and self.next.kind in ("variable", "iri", "name"):
            described.append(self.term())
        if form == "DESCRIBE":
            self.accept("*")
        body, select = self.text[self.position :], self._select()
        if self.next.kind != "end":
            raise self.unexpected()
        if form == "CONSTRUCT":
            used = (token.text for token in tokens(template) if token.kind == "variable")
            select = replace(select, projection=tuple(dict.fromkeys(used)))
        if form == "DESCRIBE":
            described = described or list(select.projection)
            select = replace(select, projection=tuple(filter(is_variable, described)))
        return Query(
            self.text, self.prologue, form, select, self.scope, body, template, tuple(described)
        )

    def _template(self) -> str:
        """In the short form, the template is also the pattern, and so is read again."""
        start, short = self.position, self.next.text != "{"
        while self.next.text != "{":
            self.take()
        opening = self.next.start
        while self.take().text != "}":
            pass
        template = self.text[opening : self.position]
        self.move(start if short else self.position)
        return template

    def _select(self) -> Select:
        outer, self.aggregates = self.aggregates, []
        distinct = self.accept("DISTINCT", "REDUCED") != ""
        columns = []
        while self.next.kind == "variable" or self.next.text == "(":
            columns.append(self._named())
        self.accept("*")
        self._dataset()
        self.accept("WHERE")
        where = self._group() if self.next.text == "{" else Group()
        select = self._modifiers(Select(where, (), distinct=distinct))
        visible = where.possible.union(select.values.variables if select.values else ())
        star = sorted(variable for variable in visible if not variable.startswith(HIDDEN))
        aggregates, self.aggregates = tuple(self.aggregates), outer
        return replace(
            select,
            projection=tuple([bind.variable for bind in columns] or star),
            binds=tuple(bind for bind in columns if bind.expression.text != bind.variable),
            aggregates=aggregates,
        )

    def _dataset(self) -> None:
        default: list[str] = []
        named: list[str] = []
        while self.accept("FROM"):
            (named if self.accept("NAMED") else default).append(self.term())
            self.scope = Scope(tuple(default), tuple(named))

    def _modifiers(self, select: Select) -> Select:
        keys, having, order, numbers = [], [], [], {}
        if self.accept("GROUP") and self.accept("BY"):
            while self.next.text not in _CLAUSES:
                keys.append(self._named())
        if self.accept("HAVING"):
            while self.next.text not in _CLAUSES:
                having.append(self._operand())
        if self.accept("ORDER") and self.accept("BY"):
            while self.next.text not in _CLAUSES:
                descending = self.accept("ASC", "DESC") == "DESC"
                order.append((self._operand(), descending))
        while clause := self.accept("LIMIT", "OFFSET"):
            numbers[clause] = int(self.take().text)
        return replace(
            select,
            keys=tuple(keys),
            having=tuple(having),
            order=tuple(order),
            offset=numbers.get("OFFSET", 0),
            limit=numbers.get("LIMIT"),
            values=self._values() if self.accept("VALUES") else None,
        )

    def _group(self) -> Group:
        self.expect("{")
        elements: list[Element] = []
        filters: list[Expression] = []
        while not self.accept("}"):
            if self.accept("FILTER"):
                filters += self._conditions()
            elif not self.accept("."):
                elements += self._elements()
        return Group(tuple(elements), tuple(filters))

    def _elements(self) -> list[Element]:
        if self.next.text == "{":
            groups = [self._group()]
            while self.accept("UNION"):
                groups.append(self._group())
            return [Union(tuple(groups))]
        match self.accept("SELECT", "OPTIONAL", "MINUS", "GRAPH", "BIND", "VALUES"):
            case "SELECT":
                return [self._select()]
            case "OPTIONAL":
                return [Optional(self._group())]
            case "MINUS":
                return [Minus(self._group())]
            case "GRAPH":
                return [Graph(self.term(), self._group())]
            case "BIND":
                return [self._named()]
            case "VALUES":
                return [self._values()]
        return [*self.triples()]

    def _values(self) -> Values:
        variables, cells, rows = [], [], 0
        while not self.accept("{"):
            if (token := self.take()).kind == "variable":
                variables.append(token.text)
        while not self.accept("}"):
            if bracket := self.accept("(", ")"):
                rows += bracket == "("
            else:
                cells.append(None if self.accept("UNDEF") else self.written_term())
        terms = iter(self.in_full([cell for cell in cells if cell]))
        full, width = [cell and next(terms) for cell in cells], len(variables)
        table = (tuple(full[n * width : (n + 1) * width]) for n in range(rows or len(full)))
        return Values(tuple(variables), tuple(table))

    def _named(self) -> Bind:
        """An expression with the variable that it gets: its own, that after AS, or a new one."""
        if not self.accept("("):
            expression = self._operand()
        else:
            expression = self._expression("AS", ")")
            if self.take().text == "AS":
                variable = self.take().text
                self.expect(")")
                return Bind(expression, variable)
        plain = expression.text in expression.variables
        return Bind(expression, expression.text if plain else self.fresh())

    def _conditions(self) -> list[Expression]:
        """The sides of && are filters of their own, each with fewer distinct arguments."""
        start = self.position
        if not self.accept("("):
            return [self._operand()]
        found = [self._expression("&&", "||", ")")]
        while self.accept("&&"):
            found.append(self._expression("&&", "||", ")"))
        if self.accept(")"):
            return found
        self.move(start)
        return [self._operand()]

    def _operand(self) -> Expression:
        """A variable, a call, EXISTS, or anything in brackets."""
        if not self.accept("("):
            return self._expression()
        expression = self._expression(")")
        self.expect(")")
        return expression

    def _expression(self, *ends: str) -> Expression:
        """Up to one of `ends` outside brackets; with none given, one operand."""
        pieces: list[str] = []
        variables, exists, random = set(), [], False
        depth, after_value = 0, False
        while depth or self.next.text not in ends:
            if after_value and self.next.kind == "iri":  # ?a<?b&&?c>?d has no IRI in it
                operator = "<=" if self.next.text.startswith("<=") else "<"
                pieces.append(operator)
                self.move(self.next.start + len(operator))
                after_value = False
                continue
            gap = " " if pieces and self.next.start > self.position else ""
            token = self.take()
            piece = self.text[token.start : token.end]
            if token.text == "NOT" and self.next.text == "EXISTS":
                self.take()
                exists.append((self.fresh(), self._group()))
                piece = f"(!{exists[-1][0]})"
            elif token.text == "EXISTS":
                exists.append((self.fresh(), self._group()))
                piece = exists[-1][0]
            elif token.text == "NOW" and self.accept("(") and self.accept(")"):
                piece = f"({self.now})"
            elif token.kind == "variable" or token.text in _AGGREGATES:
                piece = token.text if token.kind == "variable" else self._aggregate(token.text)
                variables.add(piece)
            pieces.append(gap + piece)
            random |= token.text in _RANDOM
            depth += (token.text == "(") - (token.text == ")")
            closed = piece[0] in "?)" or piece[-1] == ")"
            after_value = closed or token.kind not in ("sign", "word")
            if closed and not (ends or depth):
                break
        return Expression("".join(pieces), frozenset(variables), tuple(exists), random)

    def _aggregate(self, function: str) -> str:
        self.expect("(")
        distinct = self.accept("DISTINCT") != ""
        argument = None if self.accept("*") else self._expression(";", ")")
        start = self.position
        while self.next.text != ")":
            self.take()
        separator = self.text[start : self.position]
        self.take()
        self.aggregates.append(Aggregate(self.fresh(), function, distinct, argument, separator))
        return self.aggregates[-1].variable
