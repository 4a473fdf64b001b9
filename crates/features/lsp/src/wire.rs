//! The protocol's framing: a `Content-Length` header, an empty line, and that many bytes of JSON.

use std::io;

use hilt_ext::Secrets;
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const MAX_MESSAGE_BYTES: u64 = 64 << 20;
/// It allows for a start-up script that prints something first.
const MAX_HEADER_BYTES: u64 = 64 << 10;

pub(crate) fn frame(message: &Value) -> String {
    let body = message.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

/// The next body, or `None` at the end of the stream.
pub(crate) async fn read(mut stream: impl AsyncBufRead + Unpin) -> io::Result<Option<Vec<u8>>> {
    let Some(length) = read_header(&mut stream).await? else { return Ok(None) };
    if length > MAX_MESSAGE_BYTES {
        return Err(io::Error::other(format!("a message is larger than {} MB", MAX_MESSAGE_BYTES >> 20)));
    }
    let mut body = Vec::new();
    if (stream.take(length).read_to_end(&mut body).await? as u64) < length {
        return Ok(None);
    }
    Ok(Some(body))
}

/// Keys are masked here, before anything is shortened: a cut through one would leave a part that no mask finds.
pub(crate) fn parse(body: &[u8], secrets: &Secrets) -> io::Result<Value> {
    let mut message = serde_json::from_slice(body)?;
    mask(&mut message, secrets);
    Ok(message)
}

fn mask(value: &mut Value, secrets: &Secrets) {
    match value {
        Value::String(text) => *text = secrets.mask(std::mem::take(text)).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, secrets)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mask(field, secrets)),
        _ => {}
    }
}

async fn read_header(stream: impl AsyncBufRead + Unpin) -> io::Result<Option<u64>> {
    let (mut header, mut length) = (stream.take(MAX_HEADER_BYTES), None);
    loop {
        let mut line = Vec::new();
        if header.read_until(b'\n', &mut line).await? == 0 {
            return if header.limit() == 0 { Err(io::Error::other("it has no header")) } else { Ok(None) };
        }
        match String::from_utf8_lossy(&line).trim() {
            "" if length.is_some() => return Ok(length),
            line => {
                let field = line.split_once(':').filter(|(name, _)| name.eq_ignore_ascii_case("content-length"));
                length = field.and_then(|(_, value)| value.trim().parse().ok()).or(length);
            }
        }
    }
}
