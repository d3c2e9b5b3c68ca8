//! Respells RFC 142's own syntax, and leaves every other byte alone.
//!
//! The spellings come from `chaski-lowering`. No edit moves code to another line or drops a
//! comment, so a program's messages name the same lines afterwards.

use chaski_lowering::spelling;

use crate::source::Span;
use crate::syntax::ast::{
    Block, Expr, ExprKind, For, Function, Item, Module, Pattern, PatternKind, StmtKind, Type,
    TypeDecl, TypeDeclKind, TypeKind, With,
};

/// The methods that RFC 142's protocols declare.
const PROTOCOL_METHODS: [&str; 4] = ["__aiter__", "__anext__", "__enter__", "__exit__"];

/// One header's canonical spelling.
#[derive(Debug)]
pub struct Edit {
    /// The header as it is, through its colon.
    pub span: Span,
    /// What it becomes.
    pub text: String,
}

/// The headers of `module` that `text` spells otherwise, in order.
pub fn edits(text: &str, module: &Module) -> Vec<Edit> {
    let mut formatter = Formatter { text, edits: Vec::new() };
    for item in &module.items {
        match item {
            Item::Function(function) => formatter.blocks(&function.body),
            Item::Type(decl) => formatter.type_decl(decl),
            Item::Import(_) | Item::Global(_) | Item::Alias(_) => {}
        }
    }
    formatter.edits
}

/// `text` with the edits made.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        result += &text[copied..edit.span.range().start];
        result += &edit.text;
        copied = edit.span.range().end;
    }
    result + &text[copied..]
}

struct Formatter<'a> {
    text: &'a str,
    edits: Vec<Edit>,
}

impl<'a> Formatter<'a> {
    fn written(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// Respells a header, which ends before its colon, if it has one.
    fn respell(&mut self, header: Span, mut canonical: String) {
        let rest = &self.text[header.range().end..];
        let mut span = header;
        match rest.trim_start_matches([' ', '\t']).strip_prefix(':') {
            Some(after) => span.end += (rest.len() - after.len()) as u32,
            None => drop(canonical.pop()),
        }
        let written = self.written(span);
        let keeps_lines = written.lines().count() == canonical.lines().count();
        if written != canonical && keeps_lines {
            self.edits.push(Edit { span, text: canonical });
        }
    }

    fn type_decl(&mut self, decl: &TypeDecl) {
        let is_inferred = !decl.generics.is_empty()
            && decl.generics.iter().all(|member| member.is_inferred && member.bounds.is_empty());
        if decl.kind == TypeDeclKind::Trait && is_inferred && decl.adopts.is_empty() {
            let members: Vec<_> = decl.generics.iter().map(|member| &member.name.name).collect();
            self.respell(decl.header, spelling::protocol(decl.is_pub, &decl.name.name, &members));
        } else if decl.adopts.iter().any(is_protocol) {
            let adoptions: Vec<_> = decl.adopts.iter().map(|each| self.adoption(each)).collect();
            let before = self.written(Span { end: decl.adopts[0].span.start, ..decl.header });
            let (keywords, name) = before.split_at((decl.name.span.start - decl.header.start) as _);
            let name = name.trim_end().strip_suffix("with").unwrap_or(name);
            let declaration = keywords.split_whitespace().chain([name]).collect::<Vec<_>>();
            self.respell(decl.header, spelling::adopter(&declaration.join(" "), &adoptions));
        }
        for method in &decl.methods {
            self.protocol_method(method);
            self.blocks(&method.body);
        }
    }

    fn adoption(&self, adopted: &Type) -> String {
        match &adopted.kind {
            TypeKind::Named { path, args } if is_protocol(adopted) => {
                let path: Vec<_> = path.iter().map(|segment| segment.name.as_str()).collect();
                let members: Vec<_> = args.iter().map(|member| self.written(member.span)).collect();
                spelling::adoption(&path.join("."), &members)
            }
            _ => self.written(adopted.span).to_owned(),
        }
    }

    fn protocol_method(&mut self, method: &Function) {
        let (Some(receiver), Some(returns)) = (method.receiver, &method.returns) else { return };
        let name = method.name.name.as_str();
        if !PROTOCOL_METHODS.contains(&name) || !method.generics.is_empty() {
            return;
        }
        let mut params = vec![if receiver.is_mut { "mut self" } else { "self" }.to_owned()];
        for param in &method.params {
            let (Some(ty), None, false) = (&param.ty, &param.default, param.is_mut) else { return };
            params.push(format!("{}: {}", param.name.name, self.written(ty.span)));
        }
        let visibility = if method.is_pub { "pub " } else { "" };
        let rest = spelling::method(method.is_async, name, &params, self.written(returns.span));
        self.respell(method.header, format!("{visibility}{rest}"));
    }

    fn blocks<'b>(&mut self, blocks: impl IntoIterator<Item = &'b Block>) {
        blocks.into_iter().for_each(|block| self.block(block));
    }

    fn block(&mut self, block: &Block) {
        for stmt in &block.stmts {
            match &stmt.kind {
                StmtKind::For(each) => self.for_loop(each),
                StmtKind::With(scope) => self.scope(scope),
                StmtKind::If { branches, otherwise } => {
                    self.blocks(branches.iter().map(|(_, body)| body).chain(otherwise));
                }
                StmtKind::While { body, otherwise, .. } => {
                    self.blocks([body].into_iter().chain(otherwise.iter().map(|e| &e.body)));
                }
                StmtKind::Expr(value)
                | StmtKind::Bind { value, .. }
                | StmtKind::Assign { value, .. }
                | StmtKind::Return(Some(value))
                | StmtKind::Break(Some(value)) => self.blocks_that_end(value),
                StmtKind::Assert { condition, message } => {
                    self.blocks_that_end(message.as_ref().unwrap_or(condition));
                }
                StmtKind::Return(None)
                | StmtKind::Break(None)
                | StmtKind::Continue
                | StmtKind::Pass => {}
            }
        }
    }

    /// An indented block can only be the last thing in an expression.
    fn blocks_that_end(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Match { arms, .. } => self.blocks(arms.iter().map(|arm| &arm.body)),
            ExprKind::Race { arms, .. } => self.blocks(arms.iter().map(|arm| &arm.body)),
            ExprKind::Loop(body) => self.block(body),
            ExprKind::Tuple(elements) => self.blocks_that_end(&elements[elements.len() - 1]),
            ExprKind::Await(last)
            | ExprKind::Unary { operand: last, .. }
            | ExprKind::Binary { right: last, .. }
            | ExprKind::Range { end: last, .. }
            | ExprKind::Conditional { otherwise: last, .. }
            | ExprKind::Closure { body: last, .. } => self.blocks_that_end(last),
            _ => {}
        }
    }

    fn for_loop(&mut self, each: &For) {
        if each.is_async {
            let (pattern, source) = (self.targets(&each.pattern), self.written(each.source.span));
            self.respell(each.header, spelling::async_for(&pattern, source, each.marker.is_some()));
        }
        self.blocks([&each.body].into_iter().chain(each.otherwise.iter().map(|e| &e.body)));
    }

    fn targets(&self, pattern: &Pattern) -> String {
        match &pattern.kind {
            PatternKind::Tuple(names) if names[0].span.start == pattern.span.start => {
                names.iter().map(|name| self.written(name.span)).collect::<Vec<_>>().join(", ")
            }
            _ => self.written(pattern.span).to_owned(),
        }
    }

    fn scope(&mut self, first: &With) {
        let (mut last, mut managers) = (first, Vec::new());
        loop {
            let name = last.binding.as_ref().map(|name| self.written(name.span));
            managers.push((self.written(last.manager.span), name));
            let has_more = self.text[last.header.range().end..].trim_start().starts_with(',');
            match last.body.stmts.first().map(|inner| &inner.kind) {
                Some(StmtKind::With(next)) if has_more => last = next,
                _ => break,
            }
        }
        if first.is_async {
            self.respell(first.header.to(last.header), spelling::async_with(&managers));
        } else if let ([(_, None)], ExprKind::Call { callee, args }) =
            (&*managers, &first.manager.kind)
            && self.written(callee.span) == "validation_policy"
            && let [policy] = &**args
            && policy.name.is_none()
        {
            let policy = self.written(policy.value.span);
            self.respell(first.header, spelling::validation_policy(policy));
        }
        self.block(&last.body);
    }
}

fn is_protocol(ty: &Type) -> bool {
    let TypeKind::Named { path, .. } = &ty.kind else { return false };
    path.last().is_some_and(|last| spelling::is_protocol(&last.name))
}
