//! The files that the model may not read. A server may have read them all the same, so its answers are sifted.

use std::sync::Arc;

use hilt_ext::{Decision, Effect, HostRef, PathTest, ToolCall};
use hilt_sys::AbsPath;
use serde_json::json;

#[derive(Clone)]
pub(crate) struct Hidden(pub(crate) Option<Arc<PathTest>>);

impl Hidden {
    /// What a search of the project would have to leave out at this moment.
    pub(crate) async fn now(host: &HostRef) -> Self {
        let call = ToolCall { name: "read".to_owned(), input: json!({}) };
        let verdict = host.verdict(&call, &[Effect::Read(host.workspace().sources.root.clone())]).await;
        // As when the rules cannot be read.
        let all = || (verdict.decision == Decision::Deny).then(|| Arc::new(|_: &std::path::Path| true) as _);
        Self(verdict.bounds.hides.clone().or_else(all))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Blocking. A rule may name a link, or where it leads.
    pub(crate) fn has(&self, path: &AbsPath) -> bool {
        self.0.as_ref().is_some_and(|hides| hides(path) || hides(&path.real()))
    }
}
