//! Loops, comprehensions, `break` and `continue`.

use chaski_lowering::{AsyncFor, Host as _, Protocol, Stage, check_async_for, check_sync_for};

use super::{Body, Loop};
use crate::check::host::offsets;
use crate::check::tree::{
    Block, Callee, Expr, ExprKind, For, ForKind, Operand, Pattern, Reach, Wants,
};
use crate::check::ty::{Head, Ty, TypeId};
use crate::diagnostic::code;
use crate::source::Span;
use crate::syntax::ast::{self, Literal};

/// How a loop reads its source, and the type of each item.
type Header = (Option<(ForKind, Operand)>, Ty);

impl Body<'_, '_, '_> {
    /// Checks a loop's body, and says whether it has a `break`.
    fn loop_body(&mut self, body: &ast::Block, value: Option<&Ty>) -> (Block, bool) {
        self.frame.loops.push(Loop { value: value.cloned(), has_break: false });
        let body = self.block(body, None);
        (body, self.frame.loops.pop().is_some_and(|finished| finished.has_break))
    }

    pub(super) fn loop_(&mut self, body: &ast::Block, value: Option<&Ty>, span: Span) -> Expr {
        let (body, has_break) = self.loop_body(body, value);
        let ty = if has_break { value.cloned().unwrap_or(Ty::NONE) } else { Ty::NEVER };
        Expr::new(ExprKind::Loop { condition: None, body }, ty, span)
    }

    pub(super) fn while_(
        &mut self,
        condition: &ast::Expr,
        body: &ast::Block,
        otherwise: &Option<ast::LoopElse>,
        span: Span,
    ) -> Expr {
        self.refuse_else(otherwise);
        if let ast::ExprKind::Literal(Literal::Bool(true)) = condition.kind {
            return self.loop_(body, None, span);
        }
        let condition = Some(Box::new(self.check(condition, &Ty::BOOL)));
        Expr::new(ExprKind::Loop { condition, body: self.loop_body(body, None).0 }, Ty::NONE, span)
    }

    fn refuse_else(&mut self, otherwise: &Option<ast::LoopElse>) {
        if let Some(clause) = otherwise {
            self.checker.unsupported(
                clause.keyword,
                "`else` on a loop",
                "put these statements after the loop",
            );
        }
    }

    pub(super) fn break_(&mut self, value: Option<&ast::Expr>, span: Span) -> Expr {
        let Some(innermost) = self.frame.loops.last_mut() else { return self.stray("break", span) };
        innermost.has_break = true;
        let ty = innermost.value.clone().unwrap_or(Ty::NONE);
        let value = value.map(|value| Box::new(self.check(value, &ty)));
        if value.is_none() && !self.variables.unify(&ty, &Ty::NONE) {
            self.wrong_type(&Ty::NONE, &ty, span);
        }
        // Only a loop that has a value may be left with one.
        match value {
            Some(value) if ty == Ty::NONE => {
                let stmts = vec![*value, Expr::new(ExprKind::Break(None), Ty::NEVER, span)];
                Expr::new(ExprKind::Block(Block { stmts, has_value: false }), Ty::NEVER, span)
            }
            value => Expr::new(ExprKind::Break(value), Ty::NEVER, span),
        }
    }

    pub(super) fn continue_(&mut self, span: Span) -> Expr {
        if self.frame.loops.is_empty() {
            return self.stray("continue", span);
        }
        Expr::new(ExprKind::Continue, Ty::NEVER, span)
    }

    fn stray(&mut self, keyword: &str, span: Span) -> Expr {
        self.checker.error(code::SYNTAX, span, format!("`{keyword}` is not inside a loop"));
        Expr::invalid(span)
    }

    pub(super) fn for_(&mut self, each: &ast::For) -> Expr {
        let source = self.infer(&each.source, None);
        let (header, item) = if each.is_async {
            self.async_header(source, each)
        } else {
            self.refuse_else(&each.otherwise);
            self.sync_header(source, each.marker, each.header)
        };
        let (pattern, body) = self.scoped(|this| {
            (this.bind_all(&each.pattern, &item), this.loop_body(&each.body, None).0)
        });
        let Some((kind, source)) = header else { return Expr::invalid(each.header) };
        Expr::new(
            ExprKind::For(Box::new(For { kind, pattern, source, body })),
            Ty::NONE,
            each.header,
        )
    }

    fn async_header(&mut self, mut source: Expr, each: &ast::For) -> Header {
        self.frame.awaits += 1;
        let ty = self.resolve(&source.ty);
        let awaited = self.checker.program.awaited(&ty).filter(|_| ty != Ty::UNKNOWN);
        let node = AsyncFor {
            header: offsets(each.header),
            is_unawaited: awaited.is_some(),
            source: awaited.unwrap_or(ty),
            marker: each.marker.map(offsets),
            else_clause: each.otherwise.as_ref().map(|clause| offsets(clause.keyword)),
        };
        let checked = check_async_for(&self.host(), &self.frame.function, &node);
        self.report(each.header, checked.diagnostics);
        let Some(plan) = checked.plan else { return (None, Ty::UNKNOWN) };
        self.note_protocol_use(&plan.source, each.header);
        self.frame.failures.extend(plan.marker.as_ref().map(|marker| marker.error.clone()));
        source.confine(Reach::Inline);
        let wants = match (&plan.marker, &plan.protocol) {
            (Some(marker), _) if marker.handles == Stage::Setup => Wants::Value,
            (_, Protocol::AsyncIterable { .. }) => Wants::Read,
            _ => Wants::Drive,
        };
        let item = plan.item.clone();
        (Some((ForKind::Async(Box::new(plan)), Operand::new(source, 0, wants))), item)
    }

    fn sync_header(&mut self, mut source: Expr, mut marker: Option<Span>, header: Span) -> Header {
        if let Some(refusal) = check_sync_for(&self.host(), offsets(header), &source.ty) {
            self.report(header, [refusal]);
            return (None, Ty::UNKNOWN);
        }
        if self.variables.shallow(&source.ty).is(TypeId::RESULT)
            && let Some(marker) = marker.take()
        {
            source = self.try_(source, marker);
        }
        let sync_protocol =
            |this: &Self, ty: &Ty| this.host().protocols(ty).into_iter().find(|p| !p.is_async());
        if sync_protocol(self, &source.ty).is_none()
            && self.find_method(&source.ty, "__iter__").is_some()
        {
            source = self.method_call(source, "__iter__", Vec::new(), "", header);
        }
        source.confine(Reach::Inline);
        let ty = self.resolve(&source.ty);
        let (kind, wants, item) = match sync_protocol(self, &ty) {
            Some(Protocol::FallibleIterator { item, error, .. }) => {
                let Some(marker) = marker.take() else {
                    let message =
                        format!("fetching each item can fail with `{}`", self.display(&error));
                    let code = chaski_lowering::Code::MissingFallibleMarker.as_str();
                    self.checker.error_with_help(code, header, message, "end the header with `?:`");
                    return (None, item);
                };
                (ForKind::Fallible(self.propagate(&error, marker)), Wants::Drive, item)
            }
            Some(protocol) => (ForKind::Iterator, Wants::Drive, protocol.item().clone()),
            None if ty.is(TypeId::LIST) => (ForKind::List, Wants::Read, ty.args[0].clone()),
            None if ty.is(TypeId::RANGE) => {
                self.simplify_range(&mut source);
                (ForKind::Iterator, Wants::Value, Ty::INT)
            }
            None => {
                self.misuse(&source, "cannot be looped over");
                return (None, Ty::UNKNOWN);
            }
        };
        if let Some(marker) = marker {
            let code = chaski_lowering::Code::NeedlessFallibleMarker.as_str();
            self.checker.error_with_help(
                code,
                marker,
                "this `?` has nothing to handle",
                "remove it",
            );
        }
        (Some((kind, Operand::new(source, 0, wants))), item)
    }

    /// Makes a `range` that counts up by one a Rust range.
    fn simplify_range(&self, range: &mut Expr) {
        if let ExprKind::Call(call) = &mut range.kind
            && let Callee::Function(id, _) = &mut call.callee
            && *id == self.checker.syntax_function("range")
            && let Some(ExprKind::Literal(Literal::Int(1))) =
                call.operands.get(2).map(|step| &step.value.kind)
        {
            *id = self.checker.syntax_function("count_up");
            call.operands.pop();
        }
    }

    pub(super) fn comprehension(&mut self, written: &ast::Comprehension, span: Span) -> Expr {
        let source = self.infer(&written.source, None);
        let list = self.gather(source, span, |this, item| {
            let pattern = this.bind_all(&written.pattern, item);
            let filter = written.filter.as_ref().map(|filter| this.check(filter, &Ty::BOOL));
            let key = written.key.as_ref().map(|key| this.infer(key, None));
            let element = this.infer(&written.element, None);
            let element = match key {
                Some(key) => this.tuple_of(vec![key, element], span),
                None => element,
            };
            (pattern, filter, element)
        });
        if written.key.is_some() { self.syntax_call("dict_of", vec![list], span) } else { list }
    }

    /// The list of one element for each item of `source`. `each` gives the loop's pattern, its
    /// filter and the element.
    pub(super) fn gather(
        &mut self,
        source: Expr,
        span: Span,
        each: impl FnOnce(&mut Self, &Ty) -> (Pattern, Option<Expr>, Expr),
    ) -> Expr {
        let (header, item) = self.sync_header(source, None, span);
        let (ty, mut stmts) = (Ty::named(TypeId::LIST, [self.variables.fresh()]), Vec::new());
        let list =
            self.hold("items", Expr::call(Callee::List, Vec::new(), ty.clone(), span), &mut stmts);
        let (pattern, filter, element) = self.scoped(|this| each(this, &item));
        let Some((kind, source)) = header.filter(|_| element.ty.head != Head::Unknown) else {
            return Expr::invalid(span);
        };
        let block = |stmt| Block { stmts: vec![stmt], has_value: false };
        let mut step = self.method_call(list.clone(), "append", vec![element], "", span);
        if let Some(filter) = filter {
            let branches = vec![(filter, block(step))];
            step = Expr::new(ExprKind::If { branches, otherwise: None }, Ty::NONE, span);
        }
        let each = For { kind, pattern, source, body: block(step) };
        stmts.extend([Expr::new(ExprKind::For(Box::new(each)), Ty::NONE, span), list]);
        Expr::new(ExprKind::Block(Block { stmts, has_value: true }), ty, span)
    }
}
