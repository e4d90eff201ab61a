// An exported page: every selection was drawn beforehand.

const { states, answers, paths } = JSON.parse(document.getElementById("data").textContent);

function select(state) {
  if (!state) return;
  document.querySelector(".reading").textContent = state.reading;
  drawGraph(document.querySelector(".graph"), state.picture, (pick) =>
    select(states[`${pick.answer ?? pick.entity} ${pick.path ?? 0}`]),
  );
}

select(states[""]);
drawTable(document.getElementById("answers"), answers);
drawTable(document.getElementById("paths"), paths);
