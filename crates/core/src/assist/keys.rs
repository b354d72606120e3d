//! What the shapes say of a place in the text.

use mcpform_yaml::{Document, Kind, Node, Span, Step};

use crate::kind::{self, FileKind};
use crate::model::Definition;
use crate::shape::{Need, Shape, UNLIMITED};

pub(super) fn shape_at(definition: &Definition, node: Node<'_>) -> Option<&'static Shape> {
    let is_entry = node.parent().is_none_or(|list| list.kind() == Kind::List && list.parent().is_none());
    if definition.kind == FileKind::Fragment && is_entry {
        return Some(kind::entry_shape(kind::is_server(node), definition.is_bedrock));
    } else if node.path().0.len() == definition.path.0.len() {
        return Some(definition.kind.shape(definition.is_bedrock));
    }
    let parent = node.parent()?;
    let step = node.key().map_or(Step::Index(0), |key| Step::Key(key.text().to_owned()));
    shape_at(definition, parent)?.child(parent, &step)
}

/// The key at `offset`, and what it is for.
pub fn explain(document: &Document, definition: &Definition, offset: usize) -> Option<(Span, String)> {
    let key = document.nodes().find(|node| node.span().contains(Span::at(offset)) && node.is_key())?;
    let object = key.parent()?;
    let shape = shape_at(definition, object)?.as_object();
    if matches!(shape, Shape::Tagged(tag, _) if *tag == key.text()) {
        return Some((
            key.span(),
            format!("Which kind of entry this is: {}. Required.", crate::text::listed(shape.words(), "or")),
        ));
    }
    let field = shape.fields(object).iter().find(|field| field.key == key.text())?;
    let limit = match field.shape {
        Shape::Text(_, most) if most != UNLIMITED => format!(", up to {most} characters"),
        Shape::List(_, _, most) | Shape::Pairs(most, ..) if most != UNLIMITED => format!(", with up to {most} entries"),
        _ => String::new(),
    };
    let need = if field.need == Need::Required { "Required" } else { "Optional" };
    Some((key.span(), format!("{}. {need}: {}{limit}.", field.help.trim_end_matches('.'), field.shape.describe())))
}
