// Tells a person's scrolling from the page's own, in a list that grows at its end.

/**
 * @param {Element} list
 * @param {() => void} [onChange] called when a person scrolls up from the end, or back to it
 */
export function scrollTracker(list, onChange) {
  let lastTop = 0;
  let scrolledUp = false;

  function measure() {
    if (!list.isConnected) return;
    const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 2;
    const before = scrolledUp;
    scrolledUp = !atEnd && (scrolledUp || list.scrollTop < lastTop);
    lastTop = list.scrollTop;
    if (scrolledUp !== before && onChange) queueMicrotask(onChange);
  }

  list.addEventListener('scroll', measure);
  return {
    isScrolledUp: () => scrolledUp,
    reset() {
      scrolledUp = false;
      lastTop = list.scrollTop;
    },
    /**
     * Changes the list. It measures first, because a scroll event comes only with the next frame.
     * @param {(mayScroll: boolean) => void} apply
     */
    change(apply) {
      measure();
      apply(!scrolledUp);
      lastTop = list.scrollTop;
    },
  };
}
