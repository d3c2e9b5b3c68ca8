//! Operators, which are calls of methods such as `__add__`.

use super::Body;
use crate::check::tree::{Callee, Expr, ExprKind};
use crate::check::ty::{Head, Ty, TypeId};
use crate::source::Span;
use crate::syntax::ast::{self, BinaryOp, Literal, UnaryOp};

/// An operator's symbol, and its method's name without the underscores.
fn spelling(op: BinaryOp) -> (&'static str, &'static str) {
    match op {
        BinaryOp::Add => ("+", "add"),
        BinaryOp::Sub => ("-", "sub"),
        BinaryOp::Mul => ("*", "mul"),
        BinaryOp::Div => ("/", "div"),
        BinaryOp::FloorDiv => ("//", "floordiv"),
        BinaryOp::Rem => ("%", "mod"),
        BinaryOp::Pow => ("**", "pow"),
        BinaryOp::Eq => ("==", "eq"),
        BinaryOp::Ne => ("!=", "ne"),
        BinaryOp::Lt => ("<", "lt"),
        BinaryOp::Le => ("<=", "le"),
        BinaryOp::Gt => (">", "gt"),
        BinaryOp::Ge => (">=", "ge"),
        BinaryOp::In | BinaryOp::NotIn => ("in", "contains"),
        BinaryOp::And => ("and", "and"),
        BinaryOp::Or => ("or", "or"),
    }
}

impl Body<'_, '_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &ast::Expr, span: Span) -> Expr {
        match op {
            UnaryOp::Not => {
                let operand = self.check(operand, &Ty::BOOL);
                Expr { span, ..self.not(operand) }
            }
            UnaryOp::Neg => {
                let operand = self.infer(operand, None);
                self.method_call(operand, "__neg__", Vec::new(), "cannot be negated", span)
            }
        }
    }

    pub(super) fn not(&mut self, operand: Expr) -> Expr {
        let span = operand.span;
        self.method_call(operand, "__not__", Vec::new(), "is not a `bool`", span)
    }

    pub(super) fn float(&mut self, int: Expr) -> Expr {
        let span = int.span;
        match int.kind {
            ExprKind::Literal(Literal::Int(value)) => {
                self.literal(&Literal::Float(value as f64), span)
            }
            _ => self.method_call(int, "__float__", Vec::new(), "is not a number", span),
        }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &ast::Expr,
        right: &ast::Expr,
        span: Span,
    ) -> Expr {
        if let BinaryOp::And | BinaryOp::Or = op {
            let (left, right) = (self.check(left, &Ty::BOOL), self.check(right, &Ty::BOOL));
            let (is_and, left, right) = (op == BinaryOp::And, Box::new(left), Box::new(right));
            return Expr::new(ExprKind::Logic { is_and, left, right }, Ty::BOOL, span);
        }
        let (left, right) = (self.infer(left, None), self.infer(right, None));
        self.operate(op, left, right, span)
    }

    pub(super) fn operate(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
        use BinaryOp::{Div, Eq, Ge, Gt, In, Le, Lt, Ne, NotIn};
        let (symbol, name) = spelling(op);
        let (method, problem) = (format!("__{name}__"), format!("has no `{symbol}`"));
        if let In | NotIn = op {
            let mut found = self.method_call(right, &method, vec![left], &problem, span);
            if let ExprKind::Call(call) = &mut found.kind {
                call.operands.reverse();
            }
            return if op == In { found } else { self.not(found) };
        }
        let (left, right) = self.balance(left, right, op == Div);
        let is_option = self.variables.shallow(&left.ty).is(TypeId::OPTION);
        match op {
            Eq | Ne if is_option && matches!(right.kind, ExprKind::Literal(Literal::None)) => self
                .method_call(
                    left,
                    if op == Eq { "is_none" } else { "is_some" },
                    Vec::new(),
                    "",
                    span,
                ),
            Ne if self.find_method(&left.ty, "__eq__").is_some() => {
                let equal = self.operate(Eq, left, right, span);
                self.not(equal)
            }
            Eq | Ne | Lt | Le | Gt | Ge if self.find_method(&left.ty, &method).is_none() => {
                self.syntax_call(name, vec![left, right], span)
            }
            _ => self.method_call(left, &method, vec![right], &problem, span),
        }
    }

    /// Brings two operands to one type of number, and lets the right one settle an unknown left.
    pub(super) fn balance(&mut self, left: Expr, right: Expr, needs_floats: bool) -> (Expr, Expr) {
        if let Head::Variable(_) = self.variables.shallow(&left.ty).head {
            self.variables.unify(&left.ty, &right.ty);
        }
        let [a, b] = [&left, &right].map(|side| self.variables.shallow(&side.ty));
        if *a == Ty::INT && (needs_floats || *b == Ty::FLOAT) {
            return (self.float(left), right);
        }
        (left, right)
    }

    /// The sides of `condition`, if it is a plain `==`.
    pub(super) fn equality(&self, condition: Expr) -> Result<Vec<Expr>, Box<Expr>> {
        let eq = self.checker.syntax_function("eq");
        match condition.kind {
            ExprKind::Call(call) if matches!(call.callee, Callee::Function(id, _) if id == eq) => {
                Ok(call.operands.into_iter().map(|side| side.value).collect())
            }
            _ => Err(Box::new(condition)),
        }
    }
}
