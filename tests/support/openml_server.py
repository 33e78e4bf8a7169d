"""An OpenML server on the loopback interface, which answers in the real one's formats."""

import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit
from xml.sax.saxutils import escape

API = "/api/v1/xml/"


def to_arff(table):
    declared = [
        f"@attribute '{name}' "
        + ("numeric" if column.dtype.kind in "fi" else f"{{{','.join(column.dropna().unique())}}}")
        for name, column in table.items()
    ]
    rows = table.to_csv(header=False, index=False, na_rep="?")
    return "\n".join(["@relation table", *declared, "@data", rows])


def tags(**values):
    """An element per value, or per item of a list; none for None."""
    return "".join(
        f"<oml:{tag}>{escape(str(item))}</oml:{tag}>"
        for tag, value in values.items()
        for item in (value if isinstance(value, list) else [value])
        if item is not None
    )


def document(root, content):
    return f'<oml:{root} xmlns:oml="http://openml.org/openml">{content}</oml:{root}>'.encode()


def error(code, message):
    return 412, document("error", tags(code=code, message=message))


class OpenMLServer:
    """Use it in a `with` block. `replies` maps a path to a status and a body, or to `STALL`.

    A third item is a length to promise. A list of replies is given in turn, and its last repeats.
    A path in `pauses` is sent in ten parts, with that many seconds before each.
    """

    STALL = object()

    def __init__(self):
        self.replies, self.requests, self.listing, self.pauses = {}, [], [], {}
        self._stopping = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.root = f"http://127.0.0.1:{self._http.server_port}"
        self.url = self.root + API.rstrip("/")

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._stopping.set()
        self._http.shutdown()
        self._http.server_close()

    def add_dataset(
        self, id, name, data, version=1, status="active", target="class", url=None, **fields
    ):
        """`data` is a DataFrame, or ARFF as text or bytes."""
        data = data if isinstance(data, str | bytes) else to_arff(data)
        data = data.encode() if isinstance(data, str) else data
        self.replies[f"/data/{id}.arff"] = 200, data
        content = tags(
            id=id,
            name=name,
            version=version,
            format="ARFF",
            url=url or f"{self.root}/data/{id}.arff",
            default_target_attribute=target,
            status=status,
            md5_checksum=hashlib.md5(data).hexdigest(),
            **fields,
        )
        self.replies[f"{API}data/{id}"] = 200, document("data_set_description", content)
        feature = tags(index=0, name=target, data_type="nominal", nominal_value=["a", "b"])
        features = document("data_features", f"<oml:feature>{feature}</oml:feature>")
        self.replies[f"{API}data/features/{id}"] = 200, features
        self.listing.append({"did": id, "name": name, "version": version, "status": status})

    def add_task(self, id, dataset, splits=(), target="class", kind=1):
        """`splits` are (training rows, test rows, repeat)."""
        rows = [
            f"{use},{row},{repeat},{fold}"
            for fold, (train, test, repeat) in enumerate(splits)
            for use, part in (("TRAIN", train), ("TEST", test))
            for row in part
        ]
        head = ["@relation splits", "@attribute type {TRAIN,TEST}"]
        head += [f"@attribute {name} numeric" for name in ("rowid", "repeat", "fold")]
        self.replies[f"/splits/{id}.arff"] = 200, "\n".join([*head, "@data", *rows]).encode()
        name = {
            1: "Supervised Classification",
            2: "Supervised Regression",
            8: "Subgroup Discovery",
        }[kind]
        source = tags(data_set_id=dataset, target_feature=target)
        procedure = tags(type="crossvalidation", data_splits_url=f"{self.root}/splits/{id}.arff")
        for parameter in ("number_repeats", "number_folds"):
            procedure += f'<oml:parameter name="{parameter}">1</oml:parameter>'
        content = (
            tags(task_id=id, task_type_id=kind, task_type=name)
            + f'<oml:input name="source_data"><oml:data_set>{source}</oml:data_set></oml:input>'
            + '<oml:input name="estimation_procedure">'
            + f"<oml:estimation_procedure>{procedure}</oml:estimation_procedure></oml:input>"
        )
        self.replies[f"{API}task/{id}"] = 200, document("task", content)

    def add_suite(self, id, tasks, name="A suite", entity="task"):
        content = tags(id=id, main_entity_type=entity, name=name, description="", status="active")
        content += tags(creation_date="2019-02-21T18:47:13", creator=1)
        content += f"<oml:tasks>{tags(task_id=list(tasks))}</oml:tasks>"
        self.replies[f"{API}study/{id}"] = 200, document("study", content)

    def _reply(self, path):
        if isinstance(queue := self.replies.get(path), list):
            return queue.pop(0) if len(queue) > 1 else queue[0]
        if path in self.replies:
            return self.replies[path]
        if not path.startswith(f"{API}data/list/"):
            return error(111, "Unknown dataset" if "/data/" in path else "Unknown")
        words = path.removeprefix(f"{API}data/list/").split("/")
        query = dict(zip(words[::2], words[1::2], strict=True))
        matches = "".join(
            f"<oml:dataset>{tags(**entry)}</oml:dataset>"
            for entry in self.listing
            if query.get("data_name") in (None, entry["name"])
            and query.get("data_id") in (None, str(entry["did"]))
            and query.get("data_version") in (None, str(entry["version"]))
            and query.get("status", "active") in ("all", entry["status"])
        )
        return (200, document("data", matches)) if matches else error(372, "No results")

    def _handler(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                server.requests.append(self.path)
                reply = server._reply(unquote(urlsplit(self.path).path))
                if reply is server.STALL:
                    server._stopping.wait()
                    return
                self.send_response(reply[0])
                self.send_header("Content-Length", str(reply[2] if reply[2:] else len(reply[1])))
                self.end_headers()
                pause = server.pauses.get(urlsplit(self.path).path, 0)
                step = len(reply[1]) // (10 if pause else 1) + 1
                for start in range(0, len(reply[1]), step):
                    time.sleep(pause)
                    self.wfile.write(reply[1][start : start + step])

            def log_message(self, *_):
                pass

        return Handler
