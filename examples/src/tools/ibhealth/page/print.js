// Printing. The page is unfolded for the paper, and then put back as it was.

/** What `beforePrint` took off the page. */
let onScreen = null;

/** The cables are drawn before the browser lays out for paper, so the map gets a width that any paper has. */
function beforePrint() {
  const parts = [...document.querySelectorAll("#lists .content, #chosen")];
  onScreen = { zoom, focus: document.activeElement, top: scrollY, mapTop: $("#map").scrollTop, isRecordOpen: $("#record details").open };
  onScreen.parts = parts.map((part) => [part, [...part.childNodes]]);
  updateLists();
  updateChoice();
  parts.forEach(unfold);
  $("#record details").open = true;
  $("#map").classList.add("paper");
  redrawMap(() => fitSwitches(800));
}

function afterPrint() {
  for (const [part, children] of onScreen.parts) part.replaceChildren(...children);
  delete document.body.dataset.only;
  $("#record details").open = onScreen.isRecordOpen;
  $("#map").classList.remove("paper");
  redrawMap(() => drawSwitches(onScreen.zoom));
  onScreen.focus.focus({ preventScroll: true });
  $("#map").scrollTop = onScreen.mapTop;
  scrollTo(0, onScreen.top);
}

/** Prints the verdict and one section. */
function printOnly(id) {
  document.body.dataset.only = id;
  print();
}
