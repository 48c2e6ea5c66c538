"""The columns that a survey tool adds to its export, which are not answers."""

import re

from logit_lab.reading import Table

# For each tool: the headings that mark its export, and the others that it adds.
_TOOLS = {
    "Qualtrics": (
        "responseid recordeddate durationinseconds distributionchannel userlanguage "
        "locationlatitude locationlongitude recipientemail externalreference",
        "startdate enddate status ipaddress progress finished recipientlastname "
        "recipientfirstname externaldatareference responsetype responseset locationaccuracy "
        "qrecaptchascore qrelevantidduplicate qrelevantidduplicatescore qrelevantidfraudscore "
        "qrelevantidlaststartdate qduplicaterespondent qballotboxstuffing qtotalduration",
    ),
    "SurveyMonkey": (
        "respondentid collectorid ipaddress customdata1",
        "startdate enddate datecreated datemodified emailaddress firstname lastname",
    ),
}
# Any table may have a "Status" or a "Response ID", but hardly three such marks.
_FEWEST_MARKS = 3


def survey_metadata(table: Table) -> dict[str, str]:
    """The tool's name for each column that it added, if the table is a survey's export."""
    if "survey metadata" not in table.cache:
        keys = {name: re.sub(r"[\W_]+", "", name.lower()) for name in table.columns}
        found: dict[str, str] = {}
        for tool, (marks, others) in _TOOLS.items():
            if len(set(keys.values()).intersection(marks.split())) >= _FEWEST_MARKS:
                own = {*marks.split(), *others.split()}
                found |= {name: tool for name, key in keys.items() if key in own}
        table.cache["survey metadata"] = found
    return table.cache["survey metadata"]
