// Loaded into the command before it starts: its output is then that of a plain terminal, and its clock can be set.
Object.assign(process.stdout, { isTTY: true, columns: Number(process.env.COLUMNS), hasColors: () => false });

const realNow = Date.now;
Date.now = () => realNow() + Number(process.env.CLOCK_AHEAD_MS ?? 0);
