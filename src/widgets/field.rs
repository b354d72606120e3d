//! A field of the document: a text box or a choice, with its problems beneath it.

use std::sync::Arc;

use leptos::prelude::*;
use mcpform_core::Severity;
use mcpform_core::commands::{Command, Plan};
use mcpform_core::model::Text;
use mcpform_yaml::Path;

use super::choice::choice;
use super::text_box::{Binding, Look, text_box};
use super::{button, checkbox, following, nothing, prose, remarks, row, showing, tag, words};
use crate::state::editing::{self, Typing};
use crate::state::notices::Action;
use crate::state::unwritten::{self, FieldId, group};
use crate::state::{Snapshot, app, proposals, watch};

type Reader<T> = Arc<dyn Fn(&Snapshot) -> T + Send + Sync>;
type Writer = Arc<dyn Fn(&Snapshot, String) -> Option<Command> + Send + Sync>;

#[derive(Clone)]
pub struct Field {
    look: Look,
    label: String,
    help: String,
    id: FieldId,
    path: Reader<Option<Path>>,
    read: Reader<Text>,
    write: Writer,
}

impl Field {
    /// The text at a path, with its problems under it. `write` gives the command for a new text.
    pub fn at(
        look: Look,
        path: impl Fn(&Snapshot) -> Option<Path> + Send + Sync + 'static,
        write: impl Fn(&Snapshot, String) -> Option<Command> + Send + Sync + 'static,
    ) -> Self {
        Self::at_shared(look, Arc::new(path), Arc::new(write))
    }

    fn at_shared(look: Look, path: Reader<Option<Path>>, write: Writer) -> Self {
        let to_read = path.clone();
        let read: Reader<Text> =
            Arc::new(move |snapshot| to_read(snapshot).map_or_default(|path| Text::at(snapshot.document(), &path)));
        let id = FieldId { group: group::AGENT, index: 0, label: look.label };
        Self { look, label: look.label.into(), help: String::new(), id, path, read, write }
    }

    /// Names the entry that the field belongs to, where that is not the agent itself.
    pub fn of(self, group: &'static str, index: usize) -> Self {
        Self { id: FieldId { group, index, ..self.id }, ..self }
    }

    pub fn reads(self, read: impl Fn(&Snapshot) -> Text + Send + Sync + 'static) -> Self {
        Self { read: Arc::new(read), ..self }
    }

    pub fn described(self, label: String, help: String) -> Self {
        Self { label, help, ..self }
    }

    pub fn view(self) -> AnyView {
        self.or_as_written(Self::editable)
    }

    /// A choice among words. The empty one stands for a value that is not set.
    pub fn select(self, unset: &'static str, choices: &[&str]) -> AnyView {
        let choices = choices.iter().map(|word| (word.to_string(), word.to_string()));
        let options: Vec<_> = [(String::new(), unset.to_owned())].into_iter().chain(choices).collect();
        self.or_as_written(move |field| {
            let (read, write) = (field.read.clone(), field.write.clone());
            let value = watch(move |snapshot| read(snapshot).or_empty().to_owned());
            let choose = move |word| editing::perform(|snapshot| write(snapshot, word));
            choice(field.label.clone(), options.clone(), value.into(), Box::new(choose), field.remarks())
        })
    }

    /// For `true` or `false`.
    pub fn check(self) -> AnyView {
        self.or_as_written(|field| {
            let (read, write) = (field.read.clone(), field.write.clone());
            let is_on = watch(move |snapshot| read(snapshot).get() == Some("true"));
            let set = move |is_on: bool| _ = editing::perform(|snapshot| write(snapshot, is_on.to_string()));
            tag(
                "div",
                "field",
                [checkbox("check", super::text(field.label.as_str()), move || is_on.get(), set), field.remarks()],
            )
        })
    }

    fn remarks(&self) -> AnyView {
        let path = self.path.clone();
        let help = if self.help.is_empty() { nothing() } else { prose("small", "", &self.help) };
        vec![help, remarks::beneath(move |snapshot| path(snapshot), &[])].into_any()
    }

    /// A value that the control cannot hold is shown as it is written.
    fn or_as_written(self, control: impl Fn(Self) -> AnyView + Send + Sync + 'static) -> AnyView {
        let read = self.read.clone();
        let is_other = watch(move |snapshot| matches!(read(snapshot), Text::Other(_)));
        following(
            move || is_other.get(),
            move |is_other| if *is_other { self.as_written() } else { control(self.clone()) },
        )
    }

    fn as_written(&self) -> AnyView {
        let read = self.read.clone();
        let value = showing(
            move |snapshot| read(snapshot),
            |value| {
                if let Text::Other(written) = value {
                    prose(
                        "p",
                        "banner note",
                        &format!(
                            "This form cannot edit {}. Change it in the source.",
                            mcpform_core::text::shown(written)
                        ),
                    )
                } else {
                    nothing()
                }
            },
        );
        tag("div", "field wide", [words("span", "label", self.label.as_str()), value, self.remarks()])
    }

    fn editable(self) -> AnyView {
        let below_remarks = self.remarks();
        let Self { look, label, id, path, read, write, .. } = self;
        let to_propose = write.clone();
        // Text whose edit is waiting to be reviewed.
        let held = watch(move |snapshot| {
            let command = to_propose(snapshot, id.unwritten(snapshot)?.text.clone())?;
            command.check_final(snapshot.definition()).ok()?;
            editing::plan(snapshot, Some(command)).ok().filter(|plan| !plan.is_typable_in(&snapshot.file.path))
        });
        let propose = move || {
            if let Some(plan) = held.get_untracked() {
                proposals::propose(plan, Some(Arc::new(move || id.discard())));
            }
        };
        let to_settle = write.clone();
        let typing = StoredValue::new(None::<Typing>);
        let (to_show, to_compare) = (read.clone(), read);
        let value = move |has_focus: bool| {
            let snapshot = app().snapshot.get();
            let is_typing = has_focus && typing.with_value(|typing| typing.as_ref().is_some_and(Typing::is_current));
            let unwritten = id.unwritten(&snapshot).map(|unwritten| unwritten.text.clone());
            (!is_typing).then(|| unwritten.unwrap_or_else(|| to_show(&snapshot).or_empty().to_owned()))
        };
        let on_input = move |text: String| {
            let mut session = typing.get_value().filter(Typing::is_current).unwrap_or_else(Typing::start);
            let base = session.base.clone();
            // First, since a change to the file that comes after it would withdraw a notice of lost comments.
            id.discard();
            if to_compare(&base).or_empty() == text {
                session.take_back();
            } else if let Err(reason) = session.write(write(&base, text.clone())) {
                id.keep(text, reason);
            }
            typing.set_value(Some(session));
        };
        let on_blur = move |text: String| {
            let session = typing.try_update_value(Option::take).flatten().filter(Typing::is_current);
            if let Some(mut session) = session
                && let Some(command) = to_settle(&session.base, text.clone())
                && let Err(reason) = command.check_final(session.base.definition())
            {
                session.take_back();
                id.keep(text, reason.to_string());
            }
        };
        let is_unwritten = watch(move |snapshot| id.unwritten(snapshot).is_some());
        let has_error = watch(move |snapshot| snapshot.worst_at(path(snapshot)) == Some(Severity::Error));
        let binding = Binding {
            value: Box::new(value),
            on_input: Box::new(on_input),
            on_blur: Box::new(on_blur),
            on_enter: Box::new(propose),
            is_invalid: Signal::derive(move || has_error.get() || (is_unwritten.get() && held.read().is_none())),
            edits_document: Signal::derive(move || !is_unwritten.get()),
            below: tag("div", "", [unwritten_remark(id, held, Arc::new(propose)), below_remarks]),
        };
        text_box(look, label, binding)
    }
}

fn unwritten_remark(id: FieldId, held: Memo<Option<Plan>>, propose: Action) -> AnyView {
    let discard = move || {
        if let Some(one) = id.unwritten(&app().latest()) {
            unwritten::discard_by_hand(&app().current_file().path, one);
        }
        crate::browser::focus_if_lost();
    };
    showing(
        move |snapshot| id.unwritten(snapshot).map(|unwritten| (unwritten.reason.clone(), held.read().is_some())),
        move |found| {
            let Some((reason, is_held)) = found else { return nothing() };
            let (sentence, propose) =
                (prose("p", "", &format!("This is not in the file yet. {reason}")), propose.clone());
            let review = is_held.then(|| button("small", "Review the change…", move || propose()));
            let actions = row(review.into_iter().chain([button("small", "Discard", discard)]));
            tag("div", if *is_held { "remark note" } else { "remark error" }, [sentence, actions])
        },
    )
}
