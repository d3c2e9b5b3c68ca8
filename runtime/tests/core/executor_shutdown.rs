use std::cell::RefCell;
use std::future::pending;
use std::rc::Rc;
use std::time::Duration;

use chaski::task::{spawn, yield_now};
use chaski::time::sleep;
use chaski::{Runtime, block_on};

use crate::executor_tasks::own_waker;
use crate::support::{Drops, Manual, on_drop};

async fn hold(value: impl Sized) {
    sleep(Duration::from_secs(1000)).await;
    drop(value);
}

#[test]
fn dropping_a_runtime_drops_each_task_once_also_those_that_destructors_spawn() {
    let (runtime, drops) = (Runtime::new(), Drops::default());
    let late_handle = Rc::new(RefCell::new(None));
    runtime.block_on(async {
        let neighbour = spawn(own_waker()).await.unwrap();
        let (token, late_handle) = (drops.token(), Rc::clone(&late_handle));
        spawn(hold(on_drop(move || {
            neighbour.wake();
            late_handle.replace(Some(spawn(hold(token))));
        })));
        spawn(hold(on_drop(|| panic!("in drop"))));
        spawn(hold(drops.token()));
        yield_now().await;
    });
    assert_eq!(drops.count(), 0);
    drop(runtime);
    assert_eq!(drops.count(), 2);
    assert!(block_on(late_handle.take().unwrap()).unwrap_err().is_cancelled());
}

#[test]
fn dropping_a_runtime_wakes_whoever_waits_for_its_tasks() {
    let runtime = Runtime::new();
    let admitted = runtime.spawner().spawn(pending::<()>());
    runtime.block_on(yield_now());
    let in_the_mail = runtime.spawner().spawn(pending::<()>());
    let waiting = [admitted, in_the_mail].map(Manual::waiting);
    drop(runtime);
    for mut handle in waiting {
        assert!(handle.finish().unwrap_err().is_cancelled());
    }
}

#[test]
fn a_spawner_of_a_dropped_runtime_never_reaches_its_successor() {
    let spawner = Runtime::new().spawner();
    let successor = Runtime::new();
    assert!(successor.block_on(spawner.spawn(async { 1 })).unwrap_err().is_cancelled());
}

#[test]
fn a_runtime_can_be_dropped_inside_another() {
    let (inner, drops) = (Runtime::new(), Drops::default());
    inner.block_on(async {
        spawn(hold(drops.token()));
        yield_now().await
    });
    block_on(async {
        drop(inner);
        assert_eq!(spawn(async { 1 }).await, Ok(1));
    });
    assert_eq!(drops.count(), 1);
}

#[test]
fn thread_exit_is_safe_in_either_order_of_thread_locals() {
    thread_local!(static AT_EXIT: RefCell<Vec<Box<dyn std::any::Any>>> = RefCell::default());
    for ours_first in [false, true] {
        let drops = Drops::default();
        let counted = drops.clone();
        let thread = std::thread::spawn(move || {
            if ours_first {
                AT_EXIT.take();
            }
            let waker = block_on(async {
                spawn(hold(counted.token()));
                own_waker().await
            });
            let stored = Runtime::new();
            stored.block_on(async { drop(spawn(hold(counted.token()))) });
            let token = counted.token();
            let late_use = on_drop(move || {
                waker.wake();
                block_on(async { drop(spawn(hold(token))) });
            });
            AT_EXIT.set(vec![Box::new(stored), Box::new(late_use)]);
        });
        thread.join().unwrap();
        assert_eq!(drops.count(), 3);
    }
}
