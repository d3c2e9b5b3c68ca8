//! Results that depend on which task runs first.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use chaski::channel::{channel, oneshot};
use chaski::iter::{AsyncIterator as _, from_iter};
use chaski::race::race;
use chaski::sync::{Mutex, Semaphore};
use chaski::task::{spawn, yield_now};
use chaski::time::sleep;

use super::Version::{self, Buggy, Fixed};
use crate::secs;

exhibits! {
    lost_update_across_an_await: InSomeOrders, Panic;
    check_then_act_overdraws: InSomeOrders, Panic;
    use_before_initialization: InSomeOrders, Panic;
    results_trusted_to_come_in_order: InSomeOrders, Panic;
    shutdown_overtakes_the_last_message: InSomeOrders, Panic;
    borrow_held_across_an_await: InSomeOrders, Panic;
}

async fn lost_update_across_an_await(version: Version) {
    let (balance, turn) = (Rc::new(Cell::new(0)), Semaphore::new(1));
    let deposit = |balance: Rc<Cell<u32>>, turn: Semaphore| async move {
        let _turn = if version == Fixed { Some(turn.acquire().await) } else { None };
        let before = balance.get();
        yield_now().await;
        balance.set(before + 1);
    };
    let first = spawn(deposit(Rc::clone(&balance), turn.clone()));
    yield_now().await;
    yield_now().await;
    deposit(Rc::clone(&balance), turn).await;
    first.await.unwrap();
    assert_eq!(balance.get(), 2);
}

async fn check_then_act_overdraws(version: Version) {
    let stock = Mutex::new(1);
    let buy = |stock: Mutex<i32>, browsing| async move {
        for _ in 0..browsing {
            yield_now().await;
        }
        let mut left = stock.lock().await;
        if *left > 0 {
            if version == Buggy {
                drop(left);
                yield_now().await;
                left = stock.lock().await;
            }
            *left -= 1;
        }
    };
    for buyer in [spawn(buy(stock.clone(), 0)), spawn(buy(stock.clone(), 3))] {
        buyer.await.unwrap();
    }
    assert_eq!(*stock.lock().await, 0);
}

async fn use_before_initialization(version: Version) {
    let (port, (loaded, has_loaded)) = (Rc::new(Cell::new(None)), oneshot());
    let setting = Rc::clone(&port);
    spawn(async move {
        setting.set(Some(8080));
        loaded.send(())
    });
    let server = spawn(async move {
        if version == Fixed {
            has_loaded.await.unwrap();
        }
        port.get()
    });
    assert_eq!(server.await, Ok(Some(8080)));
}

async fn results_trusted_to_come_in_order(version: Version) {
    let pages = RefCell::new(Vec::new());
    let fetch = async |&page: &u32| {
        sleep(secs(1)).await;
        pages.borrow_mut().push(page);
    };
    _ = from_iter(1..=3).for_each_concurrent(3, fetch).run().outcome().await;
    let mut pages = pages.take();
    if version == Fixed {
        pages.sort_unstable();
    }
    assert_eq!(pages, [1, 2, 3]);
}

async fn shutdown_overtakes_the_last_message(version: Version) {
    let ((sender, receiver), (stop, stopped)) = (channel(4), oneshot());
    let logger = spawn(async move {
        let mut lines = Vec::new();
        while let Some(line) =
            race((async { stopped.recv().await.ok().and(None) }, receiver.recv())).await
        {
            lines.push(line);
        }
        if version == Fixed {
            lines.extend(std::iter::from_fn(|| receiver.try_recv()));
        }
        lines
    });
    sender.send("goodbye").await.unwrap();
    yield_now().await;
    stop.send(()).unwrap();
    assert_eq!(logger.await.unwrap(), ["goodbye"]);
}

#[expect(clippy::await_holding_refcell_ref, reason = "that is the bug")]
async fn borrow_held_across_an_await(version: Version) {
    let peers = Rc::new(RefCell::new(vec!["ada"]));
    let list = Rc::clone(&peers);
    let greeter = spawn(async move {
        sleep(secs(1)).await;
        let borrowed = list.borrow();
        let count = borrowed.len();
        let _kept = (version == Buggy).then_some(borrowed);
        for _ in 0..count {
            yield_now().await;
        }
    });
    sleep(secs(1)).await;
    peers.borrow_mut().push("grace");
    greeter.await.unwrap();
}
