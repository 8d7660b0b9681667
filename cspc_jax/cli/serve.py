"""`cspc serve`."""

import argparse
import sys

from cspc_jax.cli.classify import add_model_flag


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("serve", help="run the web page and the REST service")
    add_model_flag(parser)
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes a free one")
    parser.add_argument("--max-megabytes", type=float, default=20, help="of a request (20)")
    parser.add_argument("--max-queue", type=int, default=64, help="waiting requests (64)")
    parser.set_defaults(run=_serve)


def _serve(arguments: argparse.Namespace) -> None:
    from cspc_jax.classifier.classifier import Classifier
    from cspc_jax.web.access import Access
    from cspc_jax.web.app import create_app
    from cspc_jax.web.base import address_of, listen, serve

    classifier = Classifier.load(arguments.model, trust_code=arguments.trust_code)
    classifier.warm_up()
    listener = listen(arguments.host, arguments.port)
    loopback = listener.getsockname()[0] in ("127.0.0.1", "::1")
    access = Access() if classifier.model.neighbours.ids else None
    most_bytes = int(arguments.max_megabytes * 1e6)
    app = create_app(classifier, most_bytes, arguments.max_queue, loopback, access)
    print(f"Ready on {address_of(listener)}", file=sys.stderr, flush=True)
    if access:
        private = address_of(listener) + access.path
        print(f"With similar training patents: {private}", file=sys.stderr, flush=True)
    serve(app, listener)
