/// Empties a buffer that another thread has read, to fill it again.
///
/// Overwriting it in one sweep first takes its cache lines back from the other core all at once.
/// Taking them one by one between records costs about a fifth of a file job's time.
pub(crate) fn reclaim<T: Clone>(buffer: &mut Vec<T>, filler: T) {
    buffer.fill(filler);
    std::hint::black_box(&mut *buffer).clear();
}
