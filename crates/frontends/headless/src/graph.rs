//! `hilt graph`.

use std::io::{self, Write};

use hilt_client::Client;
use hilt_protocol::{
    Error, ErrorKind, Open,
    method::{
        self,
        graph::{AskGraph, Call, GraphProgress, ListCalls},
    },
};
use hilt_sys::text::printable;

use crate::{
    Exit, Format,
    inspect::{print, scratch},
    meter,
};

pub async fn ask(client: &Client, open: Open, request: AskGraph, format: Format) -> Result<Exit, Error> {
    let answer = meter::call(&scratch(client, open).await?, request, GraphProgress).await?;
    Ok(print(format, &method::encode(&answer)?, &answer.view()))
}

pub async fn calls(client: &Client, open: Open, format: Format) -> Result<Exit, Error> {
    let (session, mut cursor) = (scratch(client, open).await?, None);
    loop {
        let page = meter::call(&session, ListCalls { cursor }, GraphProgress).await?;
        let text = page.calls.iter().map(|call| line(call, format)).collect::<Result<String, _>>()?;
        cursor = match io::stdout().write_all(text.as_bytes()) {
            Ok(()) => page.next,
            // A reader such as `head` has all that it wants.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => None,
            Err(error) => return Err(Error::new(ErrorKind::Storage, format!("Cannot write the calls: {error}."))),
        };
        if cursor.is_none() {
            return Ok(Exit::Finished);
        }
    }
}

fn line(call: &Call, format: Format) -> Result<String, Error> {
    let Call { file, line, name, target_file } = call;
    Ok(match format {
        Format::Text => format!("{file}:{line} {} {target_file}\n", printable(name)),
        Format::Json | Format::StreamJson => format!("{}\n", method::encode(call)?),
    })
}
