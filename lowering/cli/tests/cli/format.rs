//! The formatter.

use chaski_cli::source::FileId;
use chaski_cli::{format, syntax};

pub fn formatted(text: &str) -> String {
    let module = syntax::parse(FileId(0), text).unwrap_or_else(|e| panic!("{text}\n{e:#?}"));
    format::apply(text, &format::edits(text, &module))
}

#[track_caller]
fn assert_respelled(cases: &[(&str, &str)], wrap: impl Fn(&str) -> String) {
    for (written, canonical) in cases {
        assert_eq!(formatted(&wrap(written)), wrap(canonical));
        assert_eq!(formatted(&wrap(canonical)), wrap(canonical));
    }
}

#[test]
fn loop_and_scope_headers_are_respelled() {
    let headers = [
        ("async  for a ,b in\trows( 1 ) ?  :", "async for a, b in rows( 1 )?:"),
        ("async for(a,b)in(rows?):", "async for (a,b) in (rows?):"),
        ("async for a in  rows(\r\n1,  # why\r\n) :", "async for a in rows(\r\n1,  # why\r\n):"),
        ("async   with a()  as  x ,b :", "async with a() as x, b:"),
        ("with  validation_policy ( policy, ) :", "with validation_policy(policy):"),
    ];
    assert_respelled(&headers, |header| {
        format!("\u{feff}def  f( ):\r\n\tx  = match y:\r\n\t\t_ => {header}  # é\r\n\t\t\tpass")
    });
}

#[test]
fn protocol_declarations_are_respelled() {
    let declarations = [
        (
            "pub  class  A[T]  with  AsyncFallibleIterator [ T,E ] ,Other[ T ] :",
            "pub class A[T] with AsyncFallibleIterator[T, E], Other[ T ]:",
        ),
        ("trait  A[ infer  Item,infer Error ] :", "trait A[infer Item, infer Error]:"),
        (
            "trait A:\n  async  def __exit__( mut  self,how:ScopeExit )->None",
            "trait A:\n  async def __exit__(mut self, how: ScopeExit) -> None",
        ),
    ];
    assert_respelled(&declarations, |header| format!("{header}\n  pass\n"));
}

#[test]
fn everything_else_is_left_alone() {
    let texts = [
        "def  f( ):\n  for  a  in  b :\n    c  = 'async  for a in b :'  # async  for\n",
        "class  A  with  Other :\n  def  g( self )->int :\n    pass\n",
        "def f():\n  with  validation_policy(  # why\n    policy):\n    pass\n",
        "class A with  AsyncIterator[\n  int,\n]:\n  pass\n",
    ];
    for text in texts {
        assert_eq!(formatted(text), text);
    }
}
