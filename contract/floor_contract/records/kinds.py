"""The kinds of record besides the event. To add one, write its module and list it here."""

from collections.abc import Callable
from typing import Any, NamedTuple

from floor_contract.declared import without_misfits
from floor_contract.event_parsing import check_commit_time
from floor_contract.json.shapes import shaped
from floor_contract.json.values import load_object
from floor_contract.records.catalog import CATALOG_KIND, Catalog
from floor_contract.records.redaction import REDACTION_KIND, Redaction
from floor_contract.records.reports import REPORT_KIND, RULING_KIND, Report, Ruling
from floor_contract.records.reports.parsing import check_report, check_ruling, decode_report
from floor_contract.records.retraction import RESTORATION_KIND, RETRACTION_KIND, Retraction


class Kind(NamedTuple):
    """`check` raises `Refused` for a body that has the right type, but makes no sense.

    It is for new records only. Were it applied to the log, a stricter release could not read an
    older one.
    """

    body: type
    check: Callable[[Any], None] = lambda _: None


KINDS = {
    CATALOG_KIND: Kind(Catalog, lambda catalog: check_commit_time(catalog.commit_time)),
    RETRACTION_KIND: Kind(Retraction),
    RESTORATION_KIND: Kind(Retraction),
    REDACTION_KIND: Kind(Redaction),
    REPORT_KIND: Kind(Report, check_report),
    RULING_KIND: Kind(Ruling, check_ruling),
}


def decode_body(kind: str, raw: bytes, was_accepted: bool = True) -> object:
    fields = load_object(raw, "a record's body")
    if kind == CATALOG_KIND and was_accepted:
        fields = without_misfits(fields)
    return decode_report(fields) if kind == REPORT_KIND else shaped(fields, KINDS[kind].body)
