import json
from argparse import ArgumentParser
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from corpora.formats.source import Source
from ensemble.api.inquiries import InquirySerializer, QuestionSerializer
from ensemble.commands import RunCommand
from ensemble.inquiries.endpoints import allowed_endpoints, set_permission
from ensemble.inquiries.launching import estimate, launch_inquiry
from ensemble.inquiries.terms import NUMBERS, SPLIT_CHOICES, Terms
from ensemble.inquiries.trials import describe_trial
from ensemble.models import Endpoint, Inquiry, Run
from ensemble.predictions.filters import Filters
from ensemble.reports.catalogue import scope_of
from ensemble.reports.language_model import language_model
from ensemble.reports.scores import score_rows
from jobs.lifecycle import without_broker


class Command(RunCommand):
    help = "Ask a language model about the instances that a run is least sure of, and make a run that weighs it in."
    needs_models = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("endpoint", metavar="ENDPOINT", help="as registered with `wsdweb endpoint`")
        parser.add_argument(
            "--allow", action="store_true", help="let this corpus's text go to the endpoint from now on"
        )
        parser.add_argument("--share", type=float, help=f"of each split's instances (default: {Terms.share})")
        splits = list(filter(None, SPLIT_CHOICES))
        parser.add_argument("--split", choices=splits, help=f"default: {SPLIT_CHOICES[''].lower()}")
        parser.add_argument("--prompt", metavar="FILE", help="with {passage}, {senses} and the other placeholders")
        parser.add_argument("--guidelines", metavar="FILE")
        parser.add_argument("--reason", action="store_true", help="ask for a short reason")
        for name, number in NUMBERS.items():
            described = f"{number.label}. {number.help} Default: {getattr(Terms, name)}."
            parser.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N", help=described)
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--estimate", action="store_true", help="only say what it would take")
        instead.add_argument("--trial", action="store_true", help="ask about ten instances, and make no run")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        run, endpoint, terms = self.run(name, options["run"]), _endpoint(options["endpoint"]), _terms(options)
        expected = estimate(run, endpoint, terms)
        if options["allow"]:
            set_permission(None, run.corpus, endpoint, allowed=True)
        if options["estimate"]:
            self.stdout.write(json.dumps(asdict(expected)) if options["json"] else f"{expected.example}\n\n{expected}")
            return
        if endpoint not in allowed_endpoints(run.corpus):
            raise CommandError(
                f"This would send text of {name} to {endpoint.url}. If its licence permits, add --allow."
            )
        if not options["trial"] and options["verbosity"]:
            self.stderr.write(str(expected))
        with without_broker():
            inquiry = launch_inquiry(run, None, endpoint, terms, options["trial"])
        self.finish(inquiry.job)
        inquiry = Inquiry.objects.get(pk=inquiry.pk)
        if options["json"]:
            self.stdout.write(json.dumps(_record(inquiry)))
        else:
            self.stdout.write(_report(inquiry.run) if inquiry.run else _trial(inquiry))


def _endpoint(name: str) -> Endpoint:
    if endpoint := Endpoint.objects.filter(name=name).first():
        return endpoint
    known = ", ".join(Endpoint.objects.values_list("name", flat=True)) or "none yet; see `wsdweb endpoint`"
    raise CommandError(f"There is no endpoint called “{name}”. Endpoints: {known}.")


def _terms(options: dict[str, Any]) -> Terms:
    given = {field.name: options[field.name] for field in fields(Terms) if options[field.name] is not None}
    for name in given.keys() & {"prompt", "guidelines"}:
        try:
            given[name] = Source(given[name], Path(given[name]).read_bytes()).text
        except OSError as error:
            raise CommandError(f"Cannot read {given[name]}: {error.strerror}.") from error
    return Terms(**given)


def _record(inquiry: Inquiry) -> dict[str, Any]:
    record = dict(InquirySerializer(inquiry).data)
    if inquiry.run is None:
        return record | {"questions": QuestionSerializer(inquiry.questions.all(), many=True).data}
    scope = scope_of(inquiry.run, Filters())
    tables = [table.as_json() for table in language_model(scope)]
    scores = score_rows(scope.results, Filters())
    return record | {"summary": inquiry.run.analysis["summary"], "scores": scores, "tables": tables}


def _report(run: Run) -> str:
    scope = scope_of(run, Filters())
    tables = [table.as_text() for table in language_model(scope) if table.rows]
    return "\n\n".join([f"Run {run.pk} of {run.corpus.name}: {run.analysis['summary']}", *tables])


def _trial(inquiry: Inquiry) -> str:
    lines = []
    for tried in describe_trial(inquiry):
        answer = tried.sense.name if tried.sense else tried.outcome.lower()
        gold = f"; gold: {' or '.join(sense.name for sense in tried.gold)}" if tried.gold else ""
        lines.append(f"{tried.instance.lexelt.name} {tried.instance.name}: {answer}{gold}; reply: {tried.reply!r}")
    return "\n".join(lines)
