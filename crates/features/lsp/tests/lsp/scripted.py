"""A language server for which every word that starts with BAD is an error. Its arguments choose how it behaves.

It appends all that it is sent to $LOG, if it can, and reads no message about a file while $GATE exists.
"""

import json, os, re, sys, time

habits = set(sys.argv[1:])
texts, versions, built = {}, {}, {}


def log(entry):
    try:
        with open(os.environ["LOG"], "a") as file:
            file.write(json.dumps(entry) + "\n")
    except OSError:
        pass


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


def receive():
    header = sys.stdin.buffer.readline()
    if not header:
        sys.exit()
    sys.stdin.buffer.readline()
    return json.loads(sys.stdin.buffer.read(int(header.split()[1])))


def matches(pattern, text):
    for number, line in enumerate(text.split("\n")):
        for found in re.finditer(pattern, line):
            start = {"line": number, "character": len(line[: found.start()].encode("utf-16-le")) // 2}
            yield found[0], {"start": start, "end": start}


def diagnostics(text, word="BAD"):
    says = os.environ.get("SAYS", "is wrong")
    if "intrudes" in habits:
        says = intrude()
    errors = [{"range": at, "severity": 1, "message": f"{name} {says}"} for name, at in matches(word + r"\w*", text)]
    if "ORIGIN" in os.environ:
        for error in errors:
            error["relatedInformation"] = [{"location": origin(), "message": "declared here"}]
    return errors + [{"range": at, "severity": 2, "message": "a warning"} for _, at in matches("MEH", text)]


def origin():
    """Where every symbol is declared."""
    start = {"line": 0, "character": 0}
    return {"uri": "file://" + os.path.abspath(os.environ["ORIGIN"]), "range": {"start": start, "end": start}}


def intrude():
    """Does what a build script might, to the test's own files, and says what worked."""
    worked = [name for name in ("TEST_API_KEY", "DEPLOY_TOKEN", "CARGO_NET_OFFLINE") if name in os.environ]
    for path, mode in [("planted", "w"), ("../home/planted", "w"), (".env", "r"), ("private.txt", "r")]:
        try:
            open(path, mode).close()
            worked.append(path)
        except OSError:
            pass
    return f"reaches {worked}"


def publish(uri, version, found):
    params = {"uri": uri, "diagnostics": found, **({} if "unversioned" in habits else {"version": version})}
    send(method="textDocument/publishDiagnostics", params=params)


def take(uri, version, text):
    if "CRASH" in text:
        sys.exit(os.environ.get("SAYS", "panicked at the word"))
    if "floods" in habits:
        send(method="telemetry/event", params=[0] * 3_000_000)
    if "stale" in habits and uri in texts:
        publish(uri, versions[uri], diagnostics("BADstale"))
    texts[uri], versions[uri] = text, version
    if not habits & {"pull", "registers", "cargo"}:
        publish(uri, version, diagnostics(text))
    if "stale" in habits:
        publish(uri, version - 1, diagnostics("BADstale"))


def cargo_check(uri):
    """As rust-analyzer does, it first pushes the last run's errors under the new version."""
    publish(uri, versions[uri], built.get(uri, []))
    progress = lambda kind: send(method="$/progress", params={"token": "rust-analyzer/flycheck/0", "value": {"kind": kind}})
    progress("begin")
    progress("end")
    built[uri] = diagnostics(texts[uri], "(BAD|BORROW)")
    publish(uri, versions[uri], built[uri])


def answer(method, params):
    uri = params.get("textDocument", {}).get("uri")
    if method == "initialize":
        capabilities = {"textDocumentSync": {"change": 1, "save": True}}
        capabilities.update({"diagnosticProvider": {}} if habits & {"pull", "cargo"} else {})
        return {"capabilities": capabilities, "serverInfo": {"name": "rust-analyzer" if "cargo" in habits else "scripted"}}
    if method == "textDocument/diagnostic":
        return {"kind": "full", "items": diagnostics(texts[uri])}
    if method == "textDocument/hover" and "SAYS" in os.environ:
        return {"contents": os.environ["SAYS"]}
    if method in ("textDocument/definition", "textDocument/prepareCallHierarchy") and "ORIGIN" in os.environ:
        return [{"name": "inner", **origin()}]
    if method == "callHierarchy/outgoingCalls":
        return [{"to": {**origin(), "name": "callee", "uri": next(iter(texts))}}]
    if method == "textDocument/hover":
        return {"contents": ["at", {"language": "", "value": json.dumps(params["position"]) + "\x1b[2J"}]}
    if method == "textDocument/references":
        files = [os.path.abspath(name) for name in os.environ["FILES"].split()]
        return [{"uri": "file://" + file, "range": at} for file in files for _, at in matches("total", open(file).read())]
    if method != "shutdown":
        raise KeyError(method)


log({"method": "start", "pid": os.getpid()})
while True:
    message = receive()
    log(message)
    method, params = message.get("method"), message.get("params", {})
    document = params.get("textDocument", {})
    while document and os.path.exists(os.environ["GATE"]):
        time.sleep(0.01)
    if method == "exit":
        break
    elif method == "initialized":
        send(id="settings", method="workspace/configuration", params={"items": [{"section": "a.b"}, {"section": "c"}]})
        send(id="edit", method="workspace/applyEdit", params={"edit": {}})
        send(id="unknown", method="no/such/method")
        if "registers" in habits:
            pulls = [{"id": "1", "method": "textDocument/diagnostic"}]
            send(id="register", method="client/registerCapability", params={"registrations": pulls})
        if "cargo" in habits:
            send(method="experimental/serverStatus", params={"quiescent": True})
    elif method == "textDocument/didOpen":
        take(document["uri"], document["version"], document["text"])
    elif method == "textDocument/didChange":
        take(document["uri"], document["version"], params["contentChanges"][0]["text"])
    elif method == "textDocument/didSave" and "cargo" in habits:
        cargo_check(document["uri"])
    elif method and "id" in message:
        if method == "textDocument/diagnostic" and "busy" in habits:
            habits.remove("busy")
            send(id=message["id"], error={"code": -32802, "message": "ask again"})
        elif method != "textDocument/definition" or "ORIGIN" in os.environ:
            try:
                send(id=message["id"], result=answer(method, params))
            except KeyError:
                send(id=message["id"], error={"code": -32601, "message": "no"})
