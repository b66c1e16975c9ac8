// A page opened from a folder may not start a worker, and the search needs one. A hidden frame does its job.
if (location.protocol === "file:") {
  window.Worker = class extends EventTarget {
    constructor(url) {
      super();
      const frame = document.createElement("iframe");
      frame.hidden = true;
      document.body.append(frame);
      const inside = frame.contentWindow;
      inside.postMessage = data => this.dispatchEvent(new MessageEvent("message", { data }));
      this.ready = new Promise(resolve => {
        const script = inside.document.createElement("script");
        script.src = new URL(url, location.href);
        script.onload = () => resolve(inside);
        inside.document.head.append(script);
      });
    }

    postMessage(data) {
      this.ready.then(inside => inside.dispatchEvent(new MessageEvent("message", { data })));
    }
  };
}

// A page that has every word sought comes first, so that a variant is found by its full name.
window.Worker = class extends Worker {
  constructor(url) {
    super(url);
    const found = page => new Set(page.flatMap(({ terms }) => Object.keys(terms).filter(word => terms[word]))).size;
    this.addEventListener("message", ({ data }) => data.data?.items?.sort((a, b) => found(b) - found(a)));
  }
};
