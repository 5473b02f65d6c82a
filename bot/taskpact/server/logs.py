"""Logs go to stderr, with known secrets removed."""

import logging
import sys
from collections.abc import Sequence

import structlog

from taskpact_policies.redact import redact


class _Forward(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        structlog.get_logger().log(record.levelno, record.getMessage(), exc_info=record.exc_info)


# DBOS would otherwise write to stderr by itself, unredacted.
logging.getLogger("dbos").addHandler(_Forward())
logging.getLogger("dbos").propagate = False


def configure_logs(secrets: Sequence[str], level: int = logging.INFO) -> None:
    render = structlog.dev.ConsoleRenderer(
        colors=sys.stderr.isatty(), exception_formatter=structlog.dev.plain_traceback
    )
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            lambda logger, method, entry: redact(render(logger, method, entry), secrets),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )
