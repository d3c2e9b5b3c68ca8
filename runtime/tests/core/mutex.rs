use chaski::block_on;
use chaski::sync::Mutex;
use chaski::task::spawn;

use crate::support::Manual;

#[test]
fn waiters_get_the_lock_first_in_first_out_and_are_not_overtaken() {
    let mutex = Mutex::new(());
    let guard = mutex.try_lock().unwrap();
    let [mut first, mut second] = [(); 2].map(|()| Manual::waiting(mutex.lock()));
    drop(guard);
    assert!(mutex.try_lock().is_none() && second.poll().is_pending());
    drop(first.finish());
    drop(second.finish());
    assert!(mutex.try_lock().is_some());
}

#[test]
fn a_cancelled_waiter_passes_the_lock_on_whether_or_not_it_was_chosen() {
    let mutex = Mutex::new(());
    let guard = mutex.try_lock_owned().unwrap();
    let [chosen, middle, mut last] = [(); 3].map(|()| Manual::waiting(mutex.lock_owned()));
    drop((middle, guard));
    assert!(!last.is_woken());
    drop(chosen);
    let _guard = last.finish();
    assert!(mutex.try_lock().is_none());
}

#[test]
fn a_panic_releases_the_lock_without_poisoning_it() {
    let mutex = Mutex::new(1);
    let inner = mutex.clone();
    let task = async move {
        let mut guard = inner.lock().await;
        *guard = 2;
        panic!("while locked");
    };
    assert!(block_on(async { spawn(task).await.is_err() }));
    assert_eq!(mutex.into_inner(), Some(2));
}

#[test]
fn an_owned_guard_outlives_every_handle() {
    let mut guard = block_on(async { Mutex::new(vec![1]).lock_owned().await });
    guard.push(2);
    assert_eq!(*guard, [1, 2]);
}

#[test]
fn a_lock_may_hold_references_to_what_is_declared_after_it() {
    chaski::block_on(async {
        let seen = Mutex::new(Vec::new());
        let name = String::from("late");
        seen.lock().await.push(&name);
        assert_eq!(*seen.lock().await, ["late"]);
    });
}
