#pragma once

// Shipped code may include this header, because a fork's code can rely on
// getting it that way, but must use nothing that it declares.
