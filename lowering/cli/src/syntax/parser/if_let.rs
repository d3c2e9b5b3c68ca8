//! `if let` and `while let`, which are short for a `match` with two arms.

use super::{Parsed, Parser, unsupported};
use crate::source::Span;
use crate::syntax::ast::{Block, Expr, ExprKind, MatchArm, PatternKind, StmtKind};

impl Parser<'_> {
    pub(super) fn if_let(&mut self) -> Parsed<StmtKind> {
        let start = self.span();
        let (subject, arm) = self.let_clause()?;
        if self.is_at("elif") {
            return unsupported(self.span(), "`elif` clauses after `if let`", "use `match`");
        }
        let otherwise = self.after("else", Self::block)?;
        let otherwise = otherwise.unwrap_or_else(|| self.finish_block(start, Vec::new()));
        self.two_armed_match(start, subject, arm, otherwise)
    }

    pub(super) fn while_let(&mut self) -> Parsed<StmtKind> {
        let start = self.span();
        let (subject, arm) = self.let_clause()?;
        let leave = self.block_of(start, StmtKind::Break(None))?;
        let pass = self.two_armed_match(start, subject, arm, leave)?;
        let body = self.block_of(start, pass)?;
        self.expression_statement(start, ExprKind::Loop(body))
    }

    /// The keywords, `pattern = subject` and the block.
    fn let_clause(&mut self) -> Parsed<(Expr, MatchArm)> {
        self.bump();
        self.bump();
        let pattern = self.pattern()?;
        self.expect("=")?;
        let subject = self.expr()?;
        Ok((subject, MatchArm { pattern, guard: None, body: self.block()? }))
    }

    fn two_armed_match(
        &mut self,
        start: Span,
        subject: Expr,
        arm: MatchArm,
        otherwise: Block,
    ) -> Parsed<StmtKind> {
        let pattern = self.finish_pattern(start, PatternKind::Wildcard)?;
        let arms = vec![arm, MatchArm { pattern, guard: None, body: otherwise }];
        self.expression_statement(start, ExprKind::Match { subject: subject.into(), arms })
    }

    fn block_of(&mut self, start: Span, only: StmtKind) -> Parsed<Block> {
        let only = self.finish_statement(start, only)?;
        Ok(self.finish_block(start, vec![only]))
    }

    fn expression_statement(&mut self, start: Span, kind: ExprKind) -> Parsed<StmtKind> {
        let span = self.since(start);
        Ok(StmtKind::Expr(Expr { id: self.node(span)?, kind, span }))
    }
}
