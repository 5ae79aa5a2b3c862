"""Requests drawn from our OpenAPI description get the answers that it describes."""

from itertools import product

import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

KNOWN = {"name": "toy", "project_id": "toy"}
FEW = settings(
    max_examples=15,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]


def test_answers_match_the_description(toy, listen):
    description = schemathesis.openapi.from_url(f"{listen()}/openapi.json")
    operations = [result.ok() for result in description.get_all_operations()]
    assert len(operations) == 15

    for operation, mode in product(operations, schemathesis.GenerationMode):
        names = {parameter.name for parameter in operation.path_parameters}
        # Else nearly every request would end at a collection that does not exist.
        known = {name: value for name, value in KNOWN.items() if name in names}
        has_input = operation.body or operation.query
        if mode.is_negative and not has_input:
            continue

        @given(operation.as_strategy(mode, path_parameters=known))
        @FEW
        def check(case):
            case.call_and_validate(checks=CHECKS)

        check()
