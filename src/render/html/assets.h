/* page.css and the scripts of this folder, as text. The build generates them. */
#pragma once

extern const unsigned char hl_page_style[];
extern const unsigned char hl_page_script[];
