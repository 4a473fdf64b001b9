//! Every call that the graph is sure of, for scripts.

use hilt_ext::protocol::method::graph::{Call, CallPage};
use hilt_index::{Graph, Relation, Result};

/// A page ends with the file that brings it past this.
const PAGE_CALLS: usize = 10_000;

/// The cursor is the path of the first file.
pub(crate) fn page(graph: &Graph<'_>, cursor: Option<&str>) -> Result<CallPage> {
    let mut page = CallPage::default();
    for file in graph.files("")?.iter().filter(|file| cursor.is_none_or(|first| *first <= *file.path)) {
        if page.calls.len() >= PAGE_CALLS {
            page.next = Some(file.path.clone());
            break;
        }
        for edge in graph.edges_of(file)?.into_iter().filter(|edge| edge.relation == Relation::Call) {
            let Some(target) = edge.target.map(|target| graph.file(target.file())).transpose()?.flatten() else {
                continue;
            };
            let (file, target_file) = (file.path.clone(), target.path.clone());
            page.calls.push(Call { file, line: edge.line, name: edge.name, target_file });
        }
    }
    page.calls.sort_unstable();
    page.calls.dedup();
    Ok(page)
}
