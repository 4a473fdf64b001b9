//! A Go type does not say which interfaces it implements. Here it matches those whose method names it has all.

use hilt_index::{Kind, Relation, Result, Symbol};
use rustc_hash::FxHashSet;

use super::{
    Inquiry,
    roles::{folder_of, is_type},
};

/// The methods of all types that have one of a name.
type Namesakes = Vec<Symbol>;

impl Inquiry<'_> {
    /// The methods of interfaces through which this one may be called.
    pub(super) fn matched_methods(&self, method: &Symbol) -> Result<Vec<Symbol>> {
        if !is_concrete_method(method) {
            return Ok(Vec::new());
        }
        let mut matched = Vec::new();
        for declared in self.exactly(&method.name)? {
            if let Some(interface) = self.interface_of(&declared)?
                && let Some(receiver) = self.receiver(method)?
                && self.has_all(&receiver, &self.required(&interface)?)?
            {
                matched.push(declared);
            }
        }
        Ok(matched)
    }

    /// The types that match an interface or, for one of its methods, their methods of that name.
    pub(super) fn implementers(&self, symbol: &Symbol) -> Result<Vec<Symbol>> {
        let own = (is_go(symbol) && symbol.kind == Kind::Interface).then(|| symbol.clone());
        let Some(interface) = own.or(self.interface_of(symbol)?) else { return Ok(Vec::new()) };
        let (required, mut seen, mut found) = (self.required(&interface)?, FxHashSet::default(), Vec::new());
        let is_whole = interface.id == symbol.id;
        for method in required.iter().flatten().filter(|method| is_whole || method.name == symbol.name) {
            if seen.insert((folder_of(&method.file.path), &method.owner))
                && let Some(receiver) = self.receiver(method)?
                && self.has_all(&receiver, &required)?
            {
                found.push(if is_whole { receiver } else { method.clone() });
            }
        }
        found.sort_by(|one, other| one.place().cmp(&other.place()));
        Ok(found)
    }

    fn interface_of(&self, method: &Symbol) -> Result<Option<Symbol>> {
        let Some(parent) = method.parent.filter(|_| is_go(method)) else { return Ok(None) };
        Ok(self.graph.symbol(parent)?.filter(|parent| parent.kind == Kind::Interface))
    }

    fn receiver(&self, method: &Symbol) -> Result<Option<Symbol>> {
        let named = self.exactly(method.owner.as_deref().unwrap_or_default())?;
        Ok(named.into_iter().find(|found| is_type(found) && is_method_of(method, found)))
    }

    /// For each of its methods, those of embedded interfaces included.
    fn required(&self, interface: &Symbol) -> Result<Vec<Namesakes>> {
        let mut required = Vec::new();
        for part in self.with_embedded(interface)? {
            let declared = self.graph.symbols_of(&part.file)?.into_iter();
            for method in declared.filter(|found| found.parent == Some(part.id) && found.kind == Kind::Method) {
                // No other package can have a method that is not exported.
                let is_exported = method.name.starts_with(char::is_uppercase);
                let mut named = self.exactly(&method.name)?;
                named.retain(|other| {
                    is_go(other) && other.kind == Kind::Method && (is_exported || is_same_package(other, &method))
                });
                required.push(named);
            }
        }
        Ok(required)
    }

    fn has_all(&self, receiver: &Symbol, required: &[Namesakes]) -> Result<bool> {
        let parts = self.with_embedded(receiver)?;
        let is_its = |method: &Symbol| parts.iter().any(|part| is_method_of(method, part));
        Ok(receiver.kind != Kind::Interface && required.iter().all(|named| named.iter().any(is_its)))
    }

    /// It goes by lines, since in a struct the edge to an embedded type starts at a field.
    fn with_embedded(&self, outer: &Symbol) -> Result<Vec<Symbol>> {
        let (mut parts, mut next) = (vec![outer.clone()], 0);
        while let Some(part) = parts.get(next).cloned() {
            let edges = self.graph.edges_of(&part.file)?.into_iter();
            let inside = edges.filter(|edge| edge.relation == Relation::Inherit && part.lines.contains(&edge.line));
            for embedded in inside.filter_map(|edge| edge.target) {
                if parts.iter().all(|known| known.id != embedded) {
                    parts.extend(self.graph.symbol(embedded)?);
                }
            }
            next += 1;
        }
        Ok(parts)
    }
}

fn is_go(symbol: &Symbol) -> bool {
    symbol.file.language == "go"
}

fn is_concrete_method(symbol: &Symbol) -> bool {
    is_go(symbol) && symbol.kind == Kind::Method && symbol.signature.starts_with("func")
}

fn is_method_of(method: &Symbol, receiver: &Symbol) -> bool {
    method.owner.as_ref() == Some(&receiver.name) && is_same_package(method, receiver)
}

fn is_same_package(one: &Symbol, other: &Symbol) -> bool {
    is_go(one) && is_go(other) && folder_of(&one.file.path) == folder_of(&other.file.path)
}
