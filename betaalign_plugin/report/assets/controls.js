// Fixed markup only: whatever comes from the user goes in as text. It is here because it means nothing without a script.
const CONTROLS = `
  <div class="controls">
    <span class="group"><label>Find a name <input type="search" id="find"></label><output id="matches"></output></span>
    <label>Residue <input type="number" id="residue" min="1"></label>
    <label>Column <input type="number" id="column" min="1"></label>
    <label>Region <select id="region"><option value="">none</option></select></label>
  </div>
  <div class="controls">
    <span class="group" role="radiogroup" aria-label="Colour by">Colour by
      <label><input type="radio" name="colour" id="by-residue" checked>residue</label>
      <label><input type="radio" name="colour" id="by-confidence">confidence</label>
    </span>
    <span class="group">
      <label>Zoom <input type="range" id="zoom" min="1" max="20" value="${USUAL_ZOOM}"></label>
      <button id="fit" aria-pressed="false">Fit all</button>
    </span>
    <button id="clear">Clear marks</button>
  </div>
  <canvas id="overview" role="img" aria-label="The whole alignment. Click or drag to move the view."></canvas>
  <div id="stage">
    <p id="status" role="status"></p>
    <div id="scroller" tabindex="0" role="application"
      aria-label="The alignment. The arrow keys move the cursor, and with Shift they choose a range.">
      <div id="extent"><canvas id="cells"></canvas></div>
    </div>
    <div id="shown-region"></div>
  </div>
  <div class="legend" id="residue-legend"></div>
  <div class="legend" id="confidence-legend">Doubtful, 0 <span class="ramp"></span> 1, sure</div>
  <div class="controls" id="range">
    <span class="group">Columns <input type="number" id="columns-from" min="1" aria-label="First column">
      to <input type="number" id="columns-to" min="1" aria-label="Last column"></span>
    <span class="group">Rows <input type="number" id="rows-from" min="1" aria-label="First row">
      to <input type="number" id="rows-to" min="1" aria-label="Last row"></span>
    <span class="group">Save range as
      <button id="save-svg">SVG</button><button id="save-png">PNG</button><button id="save-fasta">FASTA</button>
    </span>
    <button id="download">Download the alignment</button>
    <button id="download-kept">Download the kept columns</button>
  </div>
  <p class="note">Click a cell to mark it, and move on with the arrow keys. Drag, or hold Shift, to choose a range.</p>
  <span id="light" hidden></span>`;

const byId = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function showIn(id, value) {
  if (byId(id) !== document.activeElement) byId(id).value = value;
}

