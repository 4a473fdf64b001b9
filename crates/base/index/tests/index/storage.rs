//! The store is only a cache.

use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
};

use hilt_index::{Control, Error, Progress};

use crate::{Site, changes, dump};

fn shop() -> Site {
    Site::new(&[("shop.py", "def pay(): pass\n"), ("user.py", "from shop import pay\npay()\n")])
}

#[test]
fn a_damaged_or_outdated_index_rebuilds_itself() {
    let with_sql = |sql: &'static str| {
        move |site: &Site| rusqlite::Connection::open(site.database("store")).unwrap().execute_batch(sql).unwrap()
    };
    let with_bytes = |change: fn(&mut Vec<u8>)| {
        move |site: &Site| {
            let mut bytes = fs::read(site.database("store")).unwrap();
            change(&mut bytes);
            fs::write(site.database("store"), bytes).unwrap();
        }
    };
    let damages: [&dyn Fn(&Site); 6] = [
        &with_bytes(|bytes| bytes.fill(b'x')),
        &with_bytes(|bytes| bytes.truncate(9000)),
        &with_bytes(|bytes| bytes[8192..].fill(0xff)),
        &with_sql("PRAGMA user_version = 2"),
        &with_sql("UPDATE units SET bytes = (SELECT bytes FROM units WHERE file = 2) WHERE file = 1"),
        &with_sql("UPDATE tree SET bytes = zeroblob(length(bytes))"),
    ];
    for damage in damages {
        let site = shop();
        dump(&mut site.index("store"));
        damage(&site);
        site.write("user.py", "import shop\nshop.pay()\n");
        assert_eq!(changes(&mut site.index("store")).parsed, 2);
        assert_eq!(dump(&mut site.index("store")), dump(&mut site.index("fresh")));
    }
}

#[test]
fn a_cancelled_update_loses_no_change() {
    let site = shop();
    let mut index = site.index("store");
    index.watch();
    dump(&mut index);
    site.write("shop.py", "def refund(): pass\n");
    let is_cancelled = AtomicBool::new(false);
    let report = |progress| is_cancelled.store(matches!(progress, Progress::Resolving { .. }), Relaxed);
    let control = Control { is_cancelled: &|| is_cancelled.load(Relaxed), report: &report };
    assert!(matches!(index.read(control, None, |_| Ok(())), Err(Error::Cancelled)));
    assert_eq!(dump(&mut index), dump(&mut site.index("fresh")));
}

#[test]
fn of_several_at_once_one_builds_and_a_wait_can_be_cancelled() {
    let site = shop();
    let (mut indexes, mut late) = ([(); 4].map(|()| site.index("store")), site.index("store"));
    let parsed: usize = thread::scope(|scope| {
        let threads = indexes.each_mut().map(|index| scope.spawn(|| changes(index).parsed));
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    assert_eq!(parsed, 2);
    let cancelled = Control { is_cancelled: &|| true, ..Control::NONE };
    let meanwhile = late.read(Control::NONE, None, |_| Ok(site.index("store").read(cancelled, None, |_| Ok(()))));
    assert!(matches!(meanwhile, Ok(Err(Error::Cancelled))));
}

#[cfg(unix)]
#[test]
fn only_its_user_can_read_it() {
    use std::os::unix::fs::PermissionsExt;
    let site = shop();
    dump(&mut site.index("store"));
    for path in [site.database("store"), site.database("store").parent().unwrap()] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path}");
    }
}
