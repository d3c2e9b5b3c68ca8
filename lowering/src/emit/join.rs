//! The Rust for `join`.

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use crate::JoinPlan;

impl Emitter {
    /// The future for a `join`. Each branch is a future, not yet awaited.
    ///
    /// ```text
    /// join((first, second)).errors(policy)
    /// ```
    ///
    /// # Panics
    ///
    /// Unless `policy` is given exactly when the plan has one.
    pub fn join<T>(
        &self,
        plan: &JoinPlan<T>,
        branches: &[TokenStream],
        policy: Option<TokenStream>,
    ) -> TokenStream {
        assert_eq!(plan.policy.is_some(), policy.is_some(), "`policy` must match the join's plan");
        let runtime = &self.runtime;
        let errors = policy.map(|policy| quote!(.errors(#policy)));
        quote!(#runtime::join::join((#(#branches,)*)) #errors)
    }
}
