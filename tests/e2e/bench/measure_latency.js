// Resolves to the milliseconds from the next event of `eventType` until the first painted frame in
// which `readValue` returns a new value.
(eventType, readValue) =>
  new Promise((resolve, reject) => {
    const TIMEOUT_MS = 25_000;
    const initialValue = readValue();
    const reportTimeout = () => reject(new Error(`${readValue} did not change`));
    const timeoutId = setTimeout(reportTimeout, TIMEOUT_MS);

    const pollFrames = (event) =>
      requestAnimationFrame(() => {
        if ([initialValue, undefined].includes(readValue())) return pollFrames(event);
        // A message posted from a frame callback arrives after the frame is painted.
        const channel = new MessageChannel();
        channel.port1.onmessage = () => {
          resolve(performance.now() - event.timeStamp);
          clearTimeout(timeoutId);
        };
        channel.port2.postMessage(null);
      });
    addEventListener(eventType, pollFrames, { capture: true, once: true, passive: true });
  })
