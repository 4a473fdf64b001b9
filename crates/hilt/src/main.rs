//! The `hilt` program: it reads the arguments and the environment, and wires the engine to a front end.

mod accounts;
mod api_key;
mod args;
mod features;
mod graph;
mod local;
mod sessions;
mod stats;
mod subcommand;
mod words;

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
    sync::Arc,
};

use hilt_client::Client;
use hilt_engine::Engine;
use hilt_headless::{Detail, Exit};
use hilt_link::Switchboard;
use hilt_protocol::{
    Error, ErrorKind, Open,
    method::sessions::{ListSessions, Scope},
};
use hilt_providers::Providers;
use hilt_sys::{AbsPath, Dirs, Env};

use crate::args::Args;

const LISTED_SESSIONS: usize = 20;

fn main() -> ExitCode {
    let args = Args::from_process();
    let filter = env_logger::Env::new().filter_or("HILT_LOG", if args.verbose { "hilt=debug" } else { "off" });
    env_logger::Builder::from_env(filter).init();
    hilt_sys::hide_memory_from_children();
    let exit = start(&args).unwrap_or_else(|error| hilt_headless::fail(&error, args.format()));
    ExitCode::from(exit as u8)
}

fn start(args: &Args) -> Result<Exit, Error> {
    // One thread is plenty for work that waits on a model, and file work has a pool of its own.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| Error::new(ErrorKind::Internal, format!("Cannot start: {error}.")))?;
    let exit = runtime.block_on(run(args));
    // A cancelled read of a dead network drive must not keep the program alive.
    runtime.shutdown_background();
    exit
}

async fn run(args: &Args) -> Result<Exit, Error> {
    let env = Env::of_process();
    let dirs = Dirs::locate(&env).ok_or_else(|| invalid("Cannot find your home folder. Set HOME."))?;
    let folder = AbsPath::current_dir();
    let folder = folder.map_err(|error| invalid(format!("Cannot use this folder: {error}. Change to another.")))?;
    let key = api_key::read(&args.key)?;
    let caveat = key.is_some().then(|| "The other hilt uses its own key, and not the one given here.".to_owned());
    let providers = Arc::new(Providers::new(key));
    let engine = Engine::new(dirs.clone(), env.clone(), providers.clone(), features::all(providers.clone()));
    let client = Client::new(Arc::new(Switchboard::new(Arc::new(engine), &dirs, caveat)));
    let exit = serve(args, &client, args.open(&folder), &env, &dirs).await;
    providers.close(&dirs).await;
    exit
}

async fn serve(args: &Args, client: &Client, mut open: Open, env: &Env, dirs: &Dirs) -> Result<Exit, Error> {
    match args.local {
        Some(flags) if flags.list => return hilt_headless::local::list(client, open, args.format()).await,
        Some(flags) => open.model = hilt_headless::local::set_up(client, &open, flags.consent()).await?,
        None => {}
    }
    if let Some(command) = &args.command {
        return command.run(client, open, args.format()).await;
    }
    let converses = args.wants_conversation() && io::stdin().is_terminal() && io::stdout().is_terminal();
    if args.wants_to_pick() && args.has_work() {
        return Err(invalid("-r needs a session's id here. `hilt -r` by itself shows them."));
    }
    if args.wants_to_pick() && (!converses || args.wants_plain_lines(env)) {
        let latest = ListSessions { scope: Scope::Project, limit: Some(LISTED_SESSIONS) };
        return hilt_headless::sessions::list(client, open, latest, args.format()).await;
    }
    if converses {
        if args.wants_plain_lines(env) {
            return hilt_headless::converse(client, open, &args.task()).await;
        }
        let first = if args.wants_to_pick() { "/sessions".to_owned() } else { args.task() };
        let parting = hilt_tui::run(client, open, &first, env, dirs).await?;
        parting.hint.inspect(|hint| hilt_headless::tell(hint));
        return Ok(parting.signal.map_or(Exit::Finished, Exit::from));
    }
    let task = hilt_headless::compose_task(&args.task(), args.piped_input())?;
    let detail = if args.verbose || io::stderr().is_terminal() { Detail::Steps } else { Detail::Quiet };
    hilt_headless::run_task(client, open, task, args.format(), detail).await
}

fn invalid(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
