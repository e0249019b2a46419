// Draws recorded frames. A frame is: step, the robot's x, y and heading, the box's, then one value per meter.
"use strict";
(() => {
  const element = (id) => document.getElementById(id);
  const recording = JSON.parse(element("recording").textContent);
  const [play, instance, scrub] = ["play", "instance", "scrub"].map(element);
  const sensors = document.querySelectorAll("#robot .sensor");
  const FIRST_METER = 7;
  const WHEELS = 2;
  let timer = null;

  const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  const episode = () => recording.episodes[instance.selectedIndex];

  for (const { name, fitness } of recording.episodes) add(instance, "option", { textContent: `${name} (${fitness})` });
  const meters = recording.meters.map((meter) => {
    add(element("meters"), "span", { textContent: meter.name });
    const bar = add(add(element("meters"), "div", { className: "track" }), "div", { className: "bar" });
    return { ...meter, bar, value: add(element("meters"), "output", {}) };
  });

  function drawBody(name, frames, column) {
    const [x, y, heading] = frames.at(-1).slice(column);
    element(name).setAttribute("transform", `translate(${x} ${y}) rotate(${heading})`);
    element(`${name}-trail`).setAttribute("d", "M" + frames.map((frame) => `${frame[column]} ${frame[column + 1]}`).join(" "));
  }

  function draw() {
    const { frames, goal, scene } = episode();
    element("scenery").setAttribute("href", `#stage-${scene}`);
    scrub.max = frames.length - 1;
    const past = frames.slice(0, scrub.valueAsNumber + 1);
    const now = past.at(-1);
    drawBody("robot", past, 1);
    if (recording.hasBox) drawBody("box", past, 4);
    element("goal").setAttribute("transform", `translate(${goal[0]} ${goal[1]})`);
    element("step").textContent = `step ${now[0]} of ${frames.at(-1)[0]}`;
    meters.forEach(({ idle, full, bar, value }, index) => {
      const reading = now[FIRST_METER + index];
      const signal = (reading - idle) / (full - idle);
      bar.style.width = `${100 * Math.min(1, Math.abs(signal))}%`;
      bar.classList.toggle("negative", signal < 0);
      value.textContent = reading;
      sensors[index - WHEELS]?.setAttribute("opacity", Math.min(1, Math.max(0.08, signal)));
    });
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function advance() {
    scrub.valueAsNumber += 1;
    draw();
    if (scrub.value === scrub.max) pause();
  }

  play.onclick = () => {
    if (timer !== null) return pause();
    if (scrub.value === scrub.max) scrub.value = 0;
    play.textContent = "Pause";
    timer = setInterval(advance, Math.min(120, Math.max(16, recording.stepMs)));
  };
  scrub.oninput = () => {
    pause();
    draw();
  };
  instance.onchange = () => {
    scrub.value = 0;
    draw();
  };
  draw();
})();
