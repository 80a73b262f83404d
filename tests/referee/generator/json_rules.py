"""Generates placement rules in JSON, some of which have invalid fields or invalid syntax."""

import json

from .edge_cases.mappings import choose_dynamic_target, choose_static_target

POLICIES = (
    "specified reject defaultQueue user primaryGroup secondaryGroup primaryGroupUser secondaryGroupUser "
    "applicationName setDefaultQueue custom custom"
).split()
EDGE_CASE_VALUES = [None, "", "*", "User", "skip", "true", "yes", 1, 0.5, True, [], {}]


def add_edge_case_json_rules(case):
    if case.generate_boolean(0.4):
        case.properties[f"{case.choose_parent()}.auto-queue-creation-v2.enabled"] = "true"
    rules = [generate_edge_case_rule(case) for _ in range(case.choose_value(1, 2))]
    text = json.dumps({"rules": rules})
    if not case.generate_boolean(0.85):
        text = case.choose_value(
            text[:-1], text + " more", json.dumps(rules), "{}", '{"rules": null}', '{"rules": [null]}', " "
        )
    case.properties["mapping-rule-format"] = "json"
    case.properties["mapping-rule-json"] = text


def generate_edge_case_rule(case):
    rule = {
        "type": case.choose_value("user", "user", "group", "application"),
        "matches": case.choose_value("*", "u1", "u1"),
        "policy": case.choose_value(*POLICIES),
        "fallbackResult": case.choose_value("skip", "reject", "placeDefault"),
        "create": case.generate_boolean(0.5),
        "value": choose_static_target(case),
        "customPlacement": case.choose_value(
            choose_static_target(case), choose_dynamic_target(case, ["%user", "%specified"])
        ),
        "parentQueue": case.choose_value(None, case.choose_parent(), case.choose_parent(), choose_static_target(case)),
    }
    if case.generate_boolean(0.4):
        rule[case.choose_value(*rule, "unknown")] = case.choose_value(*EDGE_CASE_VALUES)
    return rule
