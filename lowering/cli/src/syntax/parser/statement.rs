//! Statements and blocks.

use super::pattern::as_targets;
use super::{Parsed, Parser, syntax_error, unsupported};
use crate::diagnostic::{Diagnostic, code};
use crate::source::Span;
use crate::syntax::MAX_BRANCHES;
use crate::syntax::ast::{
    BinaryOp, BindKeyword, Block, Expr, ExprKind, For, LoopElse, Pattern, Stmt, StmtKind, With,
};
use crate::syntax::token::TokenKind;

impl Parser<'_> {
    /// A colon and the body after it.
    pub(super) fn block(&mut self) -> Parsed<Block> {
        self.expect(":")?;
        self.body()
    }

    /// Indented statements, or one on the same line.
    pub(super) fn body(&mut self) -> Parsed<Block> {
        let start = self.span();
        let stmts = if *self.kind() == TokenKind::Newline {
            self.indented(Self::statement)?
        } else {
            vec![self.nested(Self::statement)?]
        };
        Ok(self.finish_block(start, stmts))
    }

    /// A function's body. Only there is a leading string no value.
    pub(super) fn body_after_docstring(&mut self) -> Parsed<Block> {
        let (start, first) = (self.span(), self.at + 2);
        if *self.kind() != TokenKind::Newline {
            return self.body();
        }
        let stmts = self.indented(|parser| {
            let is_docstring = parser.at == first && parser.eat_docstring();
            if is_docstring { Ok(None) } else { parser.statement().map(Some) }
        })?;
        Ok(self.finish_block(start, stmts.into_iter().flatten().collect()))
    }

    pub(super) fn finish_block(&self, start: Span, stmts: Vec<Stmt>) -> Block {
        Block { span: self.since(stmts.first().map_or(start, |first| first.span)), stmts }
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        let start = self.span();
        self.refuse_unsupported_statement()?;
        let kind = match (self.spelling(0), self.spelling(1)) {
            ("if", "let") => self.if_let()?,
            ("while", "let") => self.while_let()?,
            ("if", _) => self.if_statement()?,
            ("while", _) => {
                self.bump();
                let (condition, body) = (self.expr()?, self.block()?);
                StmtKind::While { condition, body, otherwise: self.loop_else()? }
            }
            ("for", _) | ("async", "for") => self.for_statement()?,
            ("with", _) | ("async", "with") => {
                let is_async = self.eat_async("async");
                self.bump();
                self.with_statement(start, is_async)?
            }
            (clause @ ("elif" | "else"), _) => {
                return syntax_error(start, format!("this `{clause}` follows no `if`"));
            }
            _ => {
                let kind = self.simple_statement()?;
                self.end_of_line()?;
                kind
            }
        };
        self.finish_statement(start, kind)
    }

    pub(super) fn finish_statement(&mut self, start: Span, kind: StmtKind) -> Parsed<Stmt> {
        let span = self.since(start);
        Ok(Stmt { id: self.node(span)?, kind, span })
    }

    fn refuse_unsupported_statement(&self) -> Parsed<()> {
        const MOVE: &str = "move it to the top level of the file";
        const RESULT: &str = "return a `Result`, and handle it with `match` or `?`";
        let has_operand = self.is_name(1);
        let (what, help) = match (self.spelling(0), self.spelling(1)) {
            ("def" | "@", _) | ("async", "def") => {
                ("nested functions", "move it to the top level of the file, or use a closure")
            }
            ("import" | "from", _) => ("imports inside a function", MOVE),
            ("class", _) => ("declarations inside a function", MOVE),
            ("model" | "enum" | "error" | "trait" | "type" | "const" | "static", _)
                if has_operand =>
            {
                ("declarations inside a function", MOVE)
            }
            ("try", ":") if self.token(2).kind == TokenKind::Newline => ("exceptions", RESULT),
            ("raise", _) if has_operand || matches!(self.token(1).kind, TokenKind::Str(_)) => {
                ("exceptions", RESULT)
            }
            ("del", _) if has_operand => ("`del` statements", "a local drops at its block's end"),
            ("global" | "nonlocal", _) if has_operand => {
                ("`global` and `nonlocal`", "pass the value as an argument")
            }
            _ => return Ok(()),
        };
        unsupported(self.span(), what, help)
    }

    fn if_statement(&mut self) -> Parsed<StmtKind> {
        let mut branches = Vec::new();
        while self.eat(if branches.is_empty() { "if" } else { "elif" }) {
            if branches.len() == MAX_BRANCHES {
                let message = format!("this `if` has more than {MAX_BRANCHES} branches");
                let error = Diagnostic::new(code::LIMIT_EXCEEDED, self.previous().span, message);
                return Err(error.with_help("use `match`, which takes any number of arms").into());
            }
            branches.push((self.expr()?, self.block()?));
        }
        if self.is_at("else") && self.spelling(1) == "if" {
            return syntax_error(self.span().to(self.token(1).span), "`else if` is spelled `elif`");
        }
        Ok(StmtKind::If { branches, otherwise: self.after("else", Self::block)? })
    }

    fn for_statement(&mut self) -> Parsed<StmtKind> {
        let start = self.span();
        let is_async = self.eat_async("async");
        self.bump();
        let pattern = self.targets()?;
        self.expect("in")?;
        let source = self.expr()?;
        let last = self.previous();
        let (source, marker) = match source.kind {
            ExprKind::Try(operand) if last.kind == TokenKind::Symbol("?") => {
                (*operand, Some(last.span))
            }
            _ => (source, None),
        };
        let header = self.since(start);
        let (body, otherwise) = (self.block()?, self.loop_else()?);
        Ok(StmtKind::For(For { is_async, pattern, source, marker, body, otherwise, header }.into()))
    }

    fn loop_else(&mut self) -> Parsed<Option<LoopElse>> {
        let keyword = self.span();
        Ok(self.after("else", Self::block)?.map(|body| LoopElse { keyword, body }))
    }

    fn with_statement(&mut self, start: Span, is_async: bool) -> Parsed<StmtKind> {
        let (manager, binding) = (self.expr()?, self.after("as", Self::target)?);
        let header = self.since(start);
        let body = if self.eat(",") {
            let next = self.span();
            let inner = self.nested(|parser| parser.with_statement(next, is_async))?;
            let inner = self.finish_statement(next, inner)?;
            self.finish_block(next, vec![inner])
        } else {
            self.block()?
        };
        Ok(StmtKind::With(With { is_async, manager, binding, body, header }.into()))
    }

    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        let keyword = self.spelling(0);
        if !matches!(
            keyword,
            "pass" | "..." | "continue" | "break" | "return" | "assert" | "let" | "mut"
        ) {
            return self.assignment_or_expression();
        }
        self.bump();
        Ok(match keyword {
            "continue" => StmtKind::Continue,
            "break" => StmtKind::Break(self.optional_value()?),
            "return" => StmtKind::Return(self.optional_value()?),
            "assert" => {
                StmtKind::Assert { condition: self.expr()?, message: self.after(",", Self::expr)? }
            }
            "let" | "mut" => {
                let is_mut = keyword == "mut" || self.eat("mut");
                let pattern = self.targets()?;
                self.binding(if is_mut { BindKeyword::Mut } else { BindKeyword::Let }, pattern)?
            }
            _ => StmtKind::Pass,
        })
    }

    fn optional_value(&mut self) -> Parsed<Option<Expr>> {
        if *self.kind() == TokenKind::Newline { Ok(None) } else { self.bare_tuple().map(Some) }
    }

    fn assignment_or_expression(&mut self) -> Parsed<StmtKind> {
        let target = self.bare_tuple()?;
        let is_place = matches!(target.kind, ExprKind::Field { .. } | ExprKind::Index { .. });
        let is_name = matches!(target.kind, ExprKind::Name(_));
        let op = match self.continuation() {
            "=" if is_place => None,
            "=" => return self.binding(BindKeyword::None, as_targets(target)?),
            ":" if is_name => return self.binding(BindKeyword::None, as_targets(target)?),
            "+=" => Some(BinaryOp::Add),
            "-=" => Some(BinaryOp::Sub),
            "*=" => Some(BinaryOp::Mul),
            "/=" => Some(BinaryOp::Div),
            "//=" => Some(BinaryOp::FloorDiv),
            "%=" => Some(BinaryOp::Rem),
            "**=" => Some(BinaryOp::Pow),
            _ => return Ok(StmtKind::Expr(target)),
        };
        if !is_place && !is_name {
            return syntax_error(target.span, "this cannot be assigned to");
        }
        self.bump();
        Ok(StmtKind::Assign { target, op, value: self.assigned_value()? })
    }

    fn binding(&mut self, keyword: BindKeyword, pattern: Pattern) -> Parsed<StmtKind> {
        let ty = self.after(":", Self::ty)?;
        if !self.eat("=") {
            return self.expected("`=` and a value");
        }
        Ok(StmtKind::Bind { keyword, pattern, ty, value: self.assigned_value()? })
    }

    fn assigned_value(&mut self) -> Parsed<Expr> {
        let value = self.bare_tuple()?;
        if self.continuation() == "=" {
            return unsupported(self.span(), "chained assignments", "assign one name a line");
        }
        Ok(value)
    }
}
