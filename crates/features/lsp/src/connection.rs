//! JSON-RPC with one server. Sending never waits, so a server that has stopped reading holds nobody up.
//!
//! Messages stay plain JSON: hilt reads a few fields of a dozen of them, and servers bend the rest.

use std::{collections::BTreeMap, fmt, time::Duration};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::{source::one_line, wire};

pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
/// `ContentModified` and `ServerCancelled`, with which a server asks to be asked again.
const TRY_AGAIN: [i64; 2] = [-32801, -32802];
const RETRY_DELAY: Duration = Duration::from_millis(100);

pub(crate) struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    requests: Mutex<Requests>,
}

#[derive(Default)]
struct Requests {
    last_id: u64,
    open: BTreeMap<u64, oneshot::Sender<Result<Value, Failure>>>,
    is_closed: bool,
}

pub(crate) enum Failure {
    Gone,
    Refused { code: i64, message: String },
}

impl Connection {
    /// The receiver has the frames to write to the server.
    pub(crate) fn new() -> (Self, mpsc::UnboundedReceiver<String>) {
        let (outgoing, frames) = mpsc::unbounded_channel();
        (Self { outgoing, requests: Mutex::default() }, frames)
    }

    /// It has no time limit. Dropping it cancels the request.
    pub(crate) async fn request(&self, method: &str, params: Value) -> Result<Value, Failure> {
        loop {
            let (sender, answer) = oneshot::channel();
            let open = self.open(sender)?;
            self.send(json!({ "id": open.id, "method": method, "params": params }));
            match answer.await.unwrap_or(Err(Failure::Gone)) {
                Err(Failure::Refused { code, .. }) if TRY_AGAIN.contains(&code) => {
                    tokio::time::sleep(RETRY_DELAY).await
                }
                answer => return answer,
            }
        }
    }

    pub(crate) fn notify(&self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Answers a request of the server's. `None` if hilt does not have the method.
    pub(crate) fn respond(&self, id: &Value, result: Option<Value>) {
        self.send(match result {
            Some(result) => json!({ "id": id, "result": result }),
            None => json!({ "id": id, "error": { "code": METHOD_NOT_FOUND, "message": "Method not found" } }),
        });
    }

    /// Hands the server's response to whoever still waits for it.
    pub(crate) fn deliver(&self, mut response: Value) {
        let Some(asker) = response["id"].as_u64().and_then(|id| self.requests.lock().open.remove(&id)) else { return };
        let _ = asker.send(match &response["error"] {
            Value::Null => Ok(response["result"].take()),
            error => Err(Failure::Refused {
                code: error["code"].as_i64().unwrap_or_default(),
                message: one_line(error["message"].as_str().unwrap_or_default(), 300),
            }),
        });
    }

    /// Fails all requests, now and from now on.
    pub(crate) fn close(&self) {
        *self.requests.lock() = Requests { is_closed: true, ..Requests::default() };
    }

    fn open(&self, sender: oneshot::Sender<Result<Value, Failure>>) -> Result<OpenRequest<'_>, Failure> {
        let mut requests = self.requests.lock();
        if requests.is_closed {
            return Err(Failure::Gone);
        }
        requests.last_id += 1;
        let id = requests.last_id;
        requests.open.insert(id, sender);
        Ok(OpenRequest { connection: self, id })
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        // JSON-RPC allows parameters to be absent, but not to be null.
        if let Some(fields) = message.as_object_mut() {
            fields.retain(|name, value| name != "params" || !value.is_null());
        }
        let _ = self.outgoing.send(wire::frame(&message));
    }
}

struct OpenRequest<'a> {
    connection: &'a Connection,
    id: u64,
}

impl Drop for OpenRequest<'_> {
    fn drop(&mut self) {
        let is_unanswered = self.connection.requests.lock().open.remove(&self.id).is_some();
        if is_unanswered {
            self.connection.notify("$/cancelRequest", json!({ "id": self.id }));
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gone => f.write_str("stopped before it answered"),
            Self::Refused { code: METHOD_NOT_FOUND, .. } => f.write_str("does not support that"),
            Self::Refused { message, .. } => write!(f, "answered with an error: {message}"),
        }
    }
}
