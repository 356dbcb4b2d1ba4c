// A page opened from disk cannot fetch. So what it loads later is a script that sets its own `gives`.
globalThis.unrolledLoad = (src) =>
  new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src });
    script.onload = script.onerror = () => {
      script.remove();
      if (script.gives) resolve(script.gives);
      else reject(new Error(`${script.src.split("/").pop()} did not load.`));
    };
    document.head.append(script);
  });
