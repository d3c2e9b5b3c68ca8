//! Consumer calls, with any options that RFC 142 allows on them.

use super::{Generator, Type};

const POLICIES: &[&str] =
    &["ErrorPolicy.FailFast", "ErrorPolicy.CollectAll", "ErrorPolicy.Ignore", "current_policy()"];

impl Generator {
    pub(super) fn policy(&mut self) -> &'static str {
        self.pick(POLICIES)
    }

    pub(super) fn closure(
        &mut self,
        types: &[Type],
        body: impl FnOnce(&mut Self) -> String,
    ) -> String {
        self.scoped(|g| {
            let names: Vec<_> = types.iter().map(|ty| g.declare(Some(*ty), false)).collect();
            format!("({}) => {}", names.join(", "), body(g))
        })
    }

    /// A callback or reporter that cannot fail.
    fn observer(&mut self, types: &[Type], is_async: bool) -> String {
        let (prefix, call) = if is_async { ("async ", "await note_later") } else { ("", "note") };
        prefix.to_owned() + &self.closure(types, |g| format!("{call}({})", g.pure(Type::Str)))
    }

    pub(super) fn consumer(&mut self) {
        let sources = ["SyncCount(left=3)", "Count(left=3)", "Flaky(left=3, breaks=true)"];
        let mut source = self.pick(&sources).to_owned();
        let is_async = source != sources[0];
        let has_result_items = self.rng.bool();
        if has_result_items {
            source += if is_async && self.rng.bool() { ".map(vet_later)" } else { ".map(vet)" };
        }
        let methods = ["collect", "for_each", "for_each_batch", "for_each_concurrent"];
        let method = self.pick(&methods[..if is_async { 4 } else { 3 }]);

        let mut options = Vec::new();
        let callback = (method != "collect").then(|| self.callback(method, is_async, &mut options));
        if has_result_items {
            let reporter = callback.is_some().then_some("report_item_error");
            self.channel("item_errors", reporter, &[Type::Str], is_async, &mut options);
        }
        if is_async && self.rng.u8(..3) == 0 {
            options.push("stop=CancellationToken()".to_owned());
        }
        if is_async && self.rng.u8(..3) == 0 {
            options.push("deadline=deadline_after(60.0)".to_owned());
        }
        // With no option, a sync source keeps its older meaning, which takes other callbacks.
        if self.rng.u8(..3) == 0 || !is_async && callback.is_some() && options.is_empty() {
            options.push(format!("max_items={}", self.positive()));
        }
        self.rng.shuffle(&mut options);

        let arguments = Vec::from_iter(callback.into_iter().chain(options)).join(", ");
        let (call, name) = (format!("{source}.{method}({arguments})"), self.declare(None, false));
        if method == "for_each_concurrent" {
            self.line(format!("{name} = {call}"));
            self.line(format!(
                "note(f\"{{await {name}.outcome():?}} {{await {name}.shutdown()}}\")"
            ));
        } else {
            self.line(format!("{name} = {}{call}", if is_async { "await " } else { "" }));
            self.line(format!("note(f\"{{{name}:?}}\")"));
        }
    }

    fn positive(&mut self) -> String {
        format!("1 + {} % 3", self.pure(Type::Int))
    }

    fn callback(
        &mut self,
        method: &str,
        source_is_async: bool,
        options: &mut Vec<String>,
    ) -> String {
        let (is_batch, is_concurrent) =
            (method == "for_each_batch", method == "for_each_concurrent");
        if is_batch || is_concurrent {
            options.push(format!(
                "{}={}",
                if is_batch { "size" } else { "limit" },
                self.positive()
            ));
        }
        let input = if is_batch { Type::List } else { Type::Int };
        let is_async = is_concurrent || source_is_async && self.rng.bool();
        if self.rng.u8(..3) == 0 {
            return self.observer(&[input], is_async);
        }
        let (callback, reported) = match (is_batch, is_async, self.rng.bool()) {
            (true, true, _) => ("Sink(limit=1).save_all", &[Type::List, Type::Str][..]),
            (true, false, _) => ("keep_all", &[Type::Str][..]),
            (false, true, true) => ("Sink(limit=1).save", &[Type::Int, Type::Str][..]),
            (false, true, false) => ("keep_later", &[Type::Str][..]),
            (false, false, _) => ("keep", &[Type::Str][..]),
        };
        let stage = if is_batch { "batch" } else { "callback" };
        let (policy, reporter) = (format!("{stage}_errors"), format!("report_{stage}_error"));
        self.channel(&policy, Some(&reporter), reported, source_is_async, options);
        callback.to_owned()
    }

    /// Perhaps a policy for one kind of failure, with a reporter wherever that needs one.
    fn channel(
        &mut self,
        option: &str,
        reporter: Option<&str>,
        reported: &[Type],
        source_is_async: bool,
        options: &mut Vec<String>,
    ) {
        if self.rng.u8(..4) == 0 {
            return;
        }
        let policy = self.policy();
        options.push(format!("{option}={policy}"));
        let may_collect = !policy.ends_with("FailFast") && !policy.ends_with("Ignore");
        if let Some(reporter) = reporter.filter(|_| may_collect || self.rng.bool()) {
            let is_async = source_is_async && self.rng.bool();
            options.push(format!("{reporter}={}", self.observer(reported, is_async)));
        }
    }
}
