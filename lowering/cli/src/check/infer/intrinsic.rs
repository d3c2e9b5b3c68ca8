//! The functions that no signature can describe.

use super::Body;
use super::expression::{Text, int};
use crate::check::program::FunctionId;
use crate::check::tree::{Expr, Pattern};
use crate::check::ty::{Ty, TypeId};
use crate::source::Span;
use crate::syntax::ast;

impl Body<'_, '_, '_> {
    pub(super) fn intrinsic_name(&self, id: FunctionId) -> Option<&str> {
        let function = self.checker.program.function(id);
        function.stub.as_ref()?.is_intrinsic.then_some(&function.name)
    }

    pub(super) fn intrinsic(&mut self, name: &str, args: &[ast::Arg], span: Span) -> Expr {
        if name == "join" {
            return self.join(args, span);
        }
        if let Some(keyword) = args.iter().find_map(|arg| arg.name.as_ref()) {
            return self.mismatch(keyword.span, format!("`{name}` takes no named arguments"));
        }
        match (name, args) {
            ("println" | "print", _) => {
                let mut text = Text::default();
                for (index, arg) in args.iter().enumerate() {
                    text.end += if index > 0 { " " } else { "" };
                    self.append(&mut text, &arg.value);
                }
                text.into_expr(true, span)
            }
            ("len" | "abs", [arg]) => {
                let value = self.infer(&arg.value, None);
                self.method_call(
                    value,
                    &format!("__{name}__"),
                    Vec::new(),
                    &format!("has no `{name}`"),
                    span,
                )
            }
            ("range", [only]) if matches!(only.value.kind, ast::ExprKind::Range { .. }) => {
                self.infer(&only.value, None)
            }
            ("range", [_] | [_, _] | [_, _, _]) => {
                let mut bounds = Vec::from_iter((args.len() == 1).then(|| int(0, span)));
                bounds.extend(args.iter().map(|arg| self.check(&arg.value, &Ty::INT)));
                bounds.resize(3, int(1, span));
                self.syntax_call("range", bounds, span)
            }
            ("min" | "max", [list]) => {
                let list = self.infer(&list.value, None);
                self.syntax_call(name, vec![list], span)
            }
            ("min" | "max", [first, rest @ ..]) => {
                let first = self.infer(&first.value, None);
                let pick = if name == "min" { "lesser" } else { "greater" };
                if let [second] = rest {
                    let second = self.infer(&second.value, None);
                    let (first, second) = self.balance(first, second, false);
                    return self.syntax_call(pick, vec![first, second], span);
                }
                let list = self.list(rest.iter().map(|arg| &arg.value), None, span);
                let best = self.syntax_call(name, vec![list], span);
                self.syntax_call(pick, vec![first, best], span)
            }
            ("validation_policy", _) => {
                self.mismatch(span, "`validation_policy` belongs in the header of a `with`")
            }
            _ => {
                self.abandon(args);
                self.mismatch(span, format!("`{name}` does not take {} argument(s)", args.len()))
            }
        }
    }

    /// `str(x)`, `int(x)`, `float(x)`, `bool(x)` or `list(x)`.
    pub(super) fn conversion(
        &mut self,
        ty: &Ty,
        args: &[ast::Arg],
        hint: Option<&Ty>,
        span: Span,
    ) -> Option<Expr> {
        Some(match (ty.id()?, args) {
            (TypeId::LIST, []) => self.list([], hint.or(Some(ty)), span),
            (TypeId::LIST, [source]) => {
                let source = self.infer(&source.value, None);
                self.gather(source, span, |this, item| {
                    let local = this.hidden("item", item.clone(), span);
                    (Pattern::Bind(local), None, this.place(local, span))
                })
            }
            (TypeId::STR | TypeId::INT | TypeId::FLOAT | TypeId::BOOL, [value]) => {
                let value = self.infer(&value.value, None);
                self.convert(value, ty, span)
            }
            _ => return None,
        })
    }

    /// `value` as a `str`, `int`, `float` or `bool`.
    pub(super) fn convert(&mut self, value: Expr, ty: &Ty, span: Span) -> Expr {
        if *ty == Ty::STR {
            let mut text = Text::default();
            self.append_typed(&mut text, value, ast::FormatSpec::default());
            return text.into_expr(false, span);
        }
        if self.resolve(&value.ty) == *ty {
            return value;
        }
        let name = self.display(ty);
        let problem = format!("cannot be made into `{name}`");
        self.method_call(value, &format!("__{name}__"), Vec::new(), &problem, span)
    }
}
